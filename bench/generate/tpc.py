"""Makes the queries and the data of TPC-H and TPC-DS.

Usage: tpc.py definition SUITE OUT | text SUITE SCALE OUT | parquet SUITE TEXT OUT
"""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import duckdb

HIVE_TYPES = {"VARCHAR": "STRING", "INTEGER": "INT"}


class Suite:
    def __init__(self, name: str) -> None:
        self.name = name
        self.db = duckdb.connect()
        self.db.load_extension(str(next(Path(sysconfig.get_path("purelib")).rglob(f"{name}.duckdb_extension"))))

    def generate(self, scale: str) -> dict[str, list[tuple[str, str]]]:
        """Fills the database, and returns the columns of each table."""
        self.db.sql(f"CALL {'dbgen' if self.name == 'tpch' else 'dsdgen'}(sf = {scale})")
        tables = [row[0] for row in self.db.sql("SHOW TABLES").fetchall()]
        return {t: [(row[0], row[1]) for row in self.db.sql(f"DESCRIBE {t}").fetchall()] for t in tables}

    def definition(self, out: Path) -> None:
        schema = {t: [(name, HIVE_TYPES.get(kind, kind)) for name, kind in cs] for t, cs in self.generate("0").items()}
        (out / "schema.json").write_text(json.dumps(schema))
        for number, text in self.db.sql(f"FROM {self.name}_queries()").fetchall():
            (out / f"q{number:02}.sql").write_text(text)

    def text(self, scale: str, out: Path) -> None:
        if self.name == "tpch":
            subprocess.run([Path(sys.executable).with_name("tpchgen-cli"), "-s", scale, "-o", out], check=True)
        else:
            for table in self.generate(scale):
                self.db.sql(f"COPY {table} TO '{out}/{table}.tbl' (FORMAT csv, DELIMITER '|', HEADER false, QUOTE '')")
        for file in list(out.glob("*.tbl")):
            (out / file.stem).mkdir()
            file.rename(out / file.stem / file.name)

    def parquet(self, text: Path, out: Path) -> None:
        for table, columns in self.generate("0").items():
            (out / table).mkdir()
            rows = f"read_csv('{text}/{table}/*', delim = '|', header = false, quote = '', columns = {dict(columns)})"
            self.db.sql(f"COPY (FROM {rows}) TO '{out}/{table}/{table}.parquet'")


def main() -> None:
    step, suite, out = sys.argv[1], Suite(sys.argv[2]), Path(sys.argv[-1])
    if step == "definition":
        suite.definition(out)
    elif step == "text":
        suite.text(sys.argv[3], out)
    else:
        suite.parquet(Path(sys.argv[3]), out)


if __name__ == "__main__":
    main()
