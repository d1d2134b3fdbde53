import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

from harness.sql import Table
from peers import Peer


class Engine(Peer):
    def __init__(self) -> None:
        self.version = pyspark.__version__
        self.spark = self.connect()

    def connect(self) -> SparkSession:
        self.in_process = False
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        # The default heap of 1 GB is too small for several of the workloads.
        builder = SparkSession.builder.config("spark.driver.memory", "8g").config("spark.ui.enabled", "false")
        return builder.master("local[*]").getOrCreate()

    def register(self, table: Table) -> None:
        reader = self.spark.read
        if table.format not in ("parquet", "orc"):
            reader = reader.schema(", ".join(f"`{name}` {kind}" for name, kind in table.fields()))
        if table.format == "text":
            reader = reader.options(sep=table.delimiter, quote="\x01")
        elif table.format == "csv":
            reader = reader.options(header=True, escape='"')
        reader = reader.format("csv" if table.format == "text" else table.format)
        reader.load(f"{table.directory}/*{table.suffix}").createOrReplaceTempView(table.name)

    def execute(self, sql: str) -> Iterable[Sequence[object]]:
        frame = self.spark.sql(sql)  # this runs a command, but only plans a query
        rows: Iterable[Sequence[object]] = [] if sql.startswith(("CREATE", "DROP", "INSERT")) else frame.collect()
        return rows

    def print_rows(self, sql: str, path: Path) -> None:
        self.spark.sql(sql).write.csv(str(path), sep="\t", nullValue="NULL")
