from collections.abc import Iterable, Sequence
from pathlib import Path

import datafusion

from harness.sql import Table
from peers import Peer


class Engine(Peer):
    def __init__(self) -> None:
        self.version = datafusion.__version__
        self.context = datafusion.SessionContext().enable_url_table()

    def register(self, table: Table) -> None:
        columns = ", ".join(f"{name} {kind}" for name, kind in table.fields())
        compression = ", 'format.compression' 'gzip'" if table.suffix.endswith(".gz") else ""
        storage, options = {
            "text": (
                "CSV",
                f"'format.has_header' 'false', 'format.delimiter' '{table.delimiter}', 'format.quote' '\x01'",
            ),
            "csv": ("CSV", "'format.has_header' 'true'"),
            "json": ("JSON", ""),
            "parquet": ("PARQUET", ""),
        }[table.format]
        self.context.sql(
            f"CREATE EXTERNAL TABLE {table.name} {f'({columns})' if storage != 'PARQUET' else ''} STORED AS {storage} "
            f"LOCATION '{table.directory}/*{table.suffix}' {f'OPTIONS ({options}{compression})' if options else ''}"
        )

    def execute(self, sql: str) -> Iterable[Sequence[object]]:
        batches = self.context.sql(sql).collect()
        return (row for b in batches for row in zip(*(column.to_pylist() for column in b.columns), strict=True))

    def print_rows(self, sql: str, path: Path) -> None:
        options = "'format.has_header' 'false', 'format.delimiter' '\t', 'format.null_value' 'NULL'"
        self.execute(f"COPY ({sql}) TO '{path}.csv' STORED AS CSV OPTIONS ({options})")
        Path(f"{path}.csv").rename(path)
