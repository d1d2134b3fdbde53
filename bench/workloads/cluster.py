"""Word count and sort on the cluster of scripts/cluster, from the command's start to its exit.

Hadoop's MapReduce can only listen on every interface, so the cluster runs in a network namespace that has nothing but
loopback. That takes Linux, with unshare, nsenter and ip.
"""

import hashlib
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from harness.workload import BENCH, CLUSTER, HOWDAH, Bench, Measurement, Workload, measure
from workloads.mapreduce import HADOOP_VERSION, hadoop_class_path, text

SIZE = 1_000_000_000
Command = list[str | Path]


@dataclass(frozen=True)
class Case:
    name: str  # also that of the example that is howdah's program
    kind: str
    java_command: str


CASES = [
    Case("wordcount", "words", "WordCount"),
    Case("sort", "lines", "Sort -Dmapreduce.reduce.memory.mb=2048"),  # with less, Hadoop's reducer runs out of heap
]


def java_programs(bench: Bench) -> str:
    """Returns a class path with Hadoop and each case's class."""
    hadoop = hadoop_class_path(bench)
    compile_sort = ["javac", "-cp", hadoop, str(BENCH / "peers/Sort.java"), "-d"]
    return f"{bench.once('env/hadoop-sort', lambda path: subprocess.run([*compile_sort, path], check=True))}:{hadoop}"


@contextmanager
def cluster(bench: Bench, class_path: str) -> Iterator[Command]:
    """Yields the words that run a command on a new cluster."""
    directory = bench.scratch("cluster")
    subprocess.run([CLUSTER, "fetch"], check=True)
    # The namespace lasts until cat's input is closed.
    hold = ["unshare", "--map-root-user", "--net", "sh", "-c", "ip link set lo up && echo && exec cat"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout or not holder.stdout.readline():
            raise RuntimeError("cannot make a network namespace")
        inside: Command = ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials", "env"]
        inside += [f"HOWDAH_CLUSTER_DIR={directory}", f"HADOOP_CONF_DIR={directory}/conf"]
        inside += [f"HOWDAH_HOME={bench.scratch('cluster-home')}", "HOWDAH_CLUSTER_JAVA_OPTS=-XX:+UseSerialGC"]
        settings = [
            "yarn.nodemanager.aux-services=mapreduce_shuffle",
            "mapreduce.shuffle.port=0",
            "yarn.nodemanager.vmem-check-enabled=false",  # a JVM of the default size fails it
            f"yarn.application.classpath={class_path.replace(':', ',')}",
            "yarn.app.mapreduce.am.env=JAVA_HOME=${java.home}",
            "mapreduce.admin.user.env=JAVA_HOME=${java.home}",
        ]
        subprocess.run([*inside, CLUSTER, "start", *(word for s in settings for word in ("--set", s))], check=True)
        try:
            yield [*inside, f"CLASSPATH={directory}/conf:{class_path}"]
        finally:
            subprocess.run([*inside, CLUSTER, "stop"], check=True)


def digest(command: Command) -> str:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        sha = hashlib.sha256()
        while process.stdout and (piece := process.stdout.read(1 << 20)):
            sha.update(piece)
    return sha.hexdigest()


class ClusterJobs(Workload):
    name, title, peers = "cluster", "Word count and sort of 1 GB on YARN and HDFS", ("hadoop",)
    routine = False  # it needs Java and Maven, and takes minutes

    def run(self, bench: Bench, engine: str) -> Iterator[tuple[str, Measurement]]:
        bench.versions["hadoop"] = HADOOP_VERSION
        with cluster(bench, java_programs(bench)) as inside:
            files: Command = [*inside, bench.howdah, "fs"]
            for case in (c for c in CASES if bench.wants(c.name)):
                subprocess.run([*files, "-put", text(bench, case.kind, SIZE), "/in"], check=True)
                subprocess.run(["sync"], check=True)  # so that no engine pays for writing its input
                program: Command = ["java", *case.java_command.split()]
                if engine == HOWDAH:
                    program = [bench.build(f"./examples/{case.name}")]
                result = measure([*inside, *program, "/in", "/out"])
                if not result.error:  # the client's memory says nothing of the job's
                    result = replace(result, peak_bytes=0, answer=[[digest([*files, "-cat", "/out/part-*"])]])
                yield case.name, result
                subprocess.run([*files, "-rm", "-r", "-f", "/in", "/out"], check=True, stdout=subprocess.DEVNULL)


WORKLOADS = [ClusterJobs()]
