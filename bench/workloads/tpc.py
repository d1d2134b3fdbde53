"""The queries of TPC-H and TPC-DS. Their texts and schemas come from DuckDB's extensions when the data is made."""

import json
import re
import subprocess
from pathlib import Path
from typing import Literal

from harness.sql import SQL_PEERS, Case, SqlWorkload, Table
from harness.workload import BENCH, HOWDAH, Bench, measure

# The extensions are built for one release of DuckDB, so this is not the DuckDB that is measured.
GENERATORS = ["duckdb==1.5.5", "duckdb-extension-tpch==1.5.5", "duckdb-extension-tpcds==1.5.5", "tpchgen-cli"]

# Where a text leans on DuckDB's dialect, every engine gets standard SQL instead: a pattern and its replacement.
REPAIRS = {
    "tpch": {"q15": (r"(GROUP BY\s+)supplier_no", r"\1l_suppkey")},
    "tpcds": {},
}

Storage = Literal["text", "parquet", "orc"]


def generate(bench: Bench, name: str, *arguments: str | Path) -> Path:
    """Returns a directory that generate/tpc.py fills."""

    def make(path: Path) -> None:
        python = bench.python("generators", *GENERATORS)
        subprocess.run([python, "-B", BENCH / "generate/tpc.py", *arguments, path], check=True)

    return bench.once(f"data/{name}", make)


class Tpc(SqlWorkload):
    def __init__(self, suite: str, scale: int, storage: Storage, routine: bool = True) -> None:
        self.suite, self.scale, self.storage, self.routine = suite, scale, storage, routine
        self.name = f"{suite}-{storage}" + (f"-sf{scale}" if scale != 1 else "")
        stored = {"text": "text", "parquet": "Parquet", "orc": "ORC"}[storage]
        self.title = f"TPC-{suite[3:].upper()} over {stored}, scale factor {scale}"
        self.peers = SQL_PEERS

    def definition(self, bench: Bench) -> Path:
        return generate(bench, self.suite, "definition", self.suite)

    def tables(self, bench: Bench) -> list[Table]:
        return self.tables_as(bench, self.storage)

    def tables_as(self, bench: Bench, storage: Storage) -> list[Table]:
        name = f"{self.suite}-sf{self.scale}"
        data = generate(bench, f"{name}-text", "text", self.suite, str(self.scale))
        if storage == "parquet":
            data = generate(bench, f"{name}-parquet", "parquet", self.suite, data)
        elif storage == "orc":
            data = bench.once(f"data/{name}-orc", lambda path: write_orc(bench, self.tables_as(bench, "text"), path))
        schema: dict[str, list[tuple[str, str]]] = json.loads((self.definition(bench) / "schema.json").read_text())
        return [
            Table(table, columns, str(data / table), storage, trailing_delimiter=self.suite == "tpch")
            for table, columns in schema.items()
        ]

    def cases(self, bench: Bench, engine: str) -> list[Case]:
        quote = "`" if engine in (HOWDAH, "spark", "sail") else '"'
        texts = {file.stem: file.read_text().replace('"', quote) for file in self.definition(bench).glob("q*.sql")}
        for name, (pattern, replacement) in REPAIRS[self.suite].items():
            texts[name] = re.sub(pattern, replacement, texts[name])
        return [Case(name, [text]) for name, text in sorted(texts.items())]


def write_orc(bench: Bench, tables: list[Table], directory: Path) -> None:
    script = "".join(
        f"{t.hive_ddl()} CREATE TABLE {t.name}_orc STORED AS ORC LOCATION '{directory / t.name}' AS SELECT * FROM {t.name};"
        for t in tables
    )
    written = measure([bench.howdah, "sql", "-S", "-e", script], {"HOWDAH_HOME": str(bench.scratch("orc"))})
    if written.error:
        raise RuntimeError(f"cannot write ORC: {written.error}")


WORKLOADS = [
    Tpc("tpch", 1, "text"),
    Tpc("tpch", 10, "text", routine=False),
    Tpc("tpch", 1, "parquet"),
    Tpc("tpch", 10, "parquet", routine=False),
    Tpc("tpcds", 1, "text"),
    Tpc("tpcds", 1, "parquet"),
]
