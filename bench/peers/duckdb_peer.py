from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb

from harness.sql import Table
from peers import Peer


class Engine(Peer):
    def __init__(self) -> None:
        self.version = duckdb.__version__
        self.db = duckdb.connect()
        self.db.execute("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")

    def register(self, table: Table) -> None:
        files, columns = f"'{table.directory}/*'", dict(table.columns)
        source = {
            "text": f"read_csv({files}, columns = {columns}, auto_detect = false, header = false, "
            f"delim = '{table.delimiter}', quote = '', escape = '')",
            "csv": f"read_csv({files}, columns = {columns}, auto_detect = false, header = true)",
            "json": f"read_json({files}, columns = {columns}, format = 'newline_delimited')",
            "parquet": f"read_parquet({files})",
        }[table.format]
        self.db.execute(f"CREATE VIEW {table.name} AS FROM {source}")

    def execute(self, sql: str) -> Iterable[Sequence[object]]:
        rows: Iterable[Sequence[object]] = self.db.execute(sql).fetchall()
        return rows

    def print_rows(self, sql: str, path: Path) -> None:
        self.db.execute(f"COPY ({sql}) TO '{path}' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', NULL 'NULL')")
