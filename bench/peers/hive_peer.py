import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.sql import Table
from harness.workload import CLUSTER
from peers import Peer

END = "\0"  # of a statement, and of its rows
# The test cluster turns the first off.
SETTINGS = {"hive.cbo.enable": "true", "hive.strict.checks.cartesian.product": "false"}


class Engine(Peer):
    """Hive 4 on MapReduce in local mode, with the metastore of a cluster that the harness has started."""

    in_process = False

    def __init__(self) -> None:
        self.shell = subprocess.Popen(
            [CLUSTER, "hive"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"HOWDAH_CLUSTER_JAVA_OPTS": "-XX:+UseParallelGC", "_JAVA_OPTIONS": "-Xmx8g"},
        )
        for key, value in SETTINGS.items():
            self.execute(f"SET {key}={value}")
        self.version = str(next(iter(self.execute("SELECT version()")))[0]).split()[0]

    def register(self, table: Table) -> None:
        self.execute(f"DROP TABLE IF EXISTS {table.name}")
        self.execute(table.hive_ddl().replace("LOCATION '", "LOCATION 'file:"))

    def execute(self, sql: str) -> Iterable[Sequence[object]]:
        assert self.shell.stdin and self.shell.stdout
        print(sql.strip().removesuffix(";"), end=END, file=self.shell.stdin, flush=True)
        rows: list[list[str]] = []
        for line in self.shell.stdout:
            if line.startswith(END):
                if failure := line[1:].strip():
                    raise RuntimeError(failure)
                return rows
            rows.append(line.removesuffix("\n").split("\t"))
        raise RuntimeError("Hive has exited")

    def print_rows(self, sql: str, path: Path) -> None:
        self.execute(f"INSERT OVERWRITE LOCAL DIRECTORY '{path}' ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' {sql}")
