"""Workloads that must spill: howdah runs within a small memory budget, and its peer with its defaults."""

from dataclasses import replace

from harness import datasets
from harness.sql import Case, SqlWorkload, Table
from harness.workload import HOWDAH, Bench
from workloads.tpc import Tpc


def within(budget: str, engine: str, cases: list[Case]) -> list[Case]:
    if engine != HOWDAH:
        return cases
    return [replace(c, statements=[f"SET howdah.memory={budget}", *c.statements]) for c in cases]


class ManyKeys(SqlWorkload):
    name, title = "keys-256m", "Distinct values, self-join, window and sort of 20 million keys, in 256 MB"
    peers, routine = ("duckdb",), False

    def tables(self, bench: Bench) -> list[Table]:
        return [datasets.synthetic(bench, "many", "k BIGINT, skewed BIGINT, s STRING, n INT", "keys")]

    def cases(self, bench: Bench, engine: str) -> list[Case]:
        window = "row_number() OVER (PARTITION BY skewed ORDER BY k) AS r, sum(n) OVER (PARTITION BY skewed) AS t"
        cases = [
            Case("distinct", ["SELECT count(DISTINCT k), count(DISTINCT s) FROM many"]),
            Case("join", ["SELECT count(*), sum(a.n + b.n) FROM many a JOIN many b ON a.k = b.k"]),
            Case("skewed-join", ["SELECT count(*), sum(a.n + b.n) FROM many a JOIN many b ON a.skewed = b.k"]),
            Case("window", [f"SELECT max(r), sum(t) FROM (SELECT {window} FROM many) w"]),
            Case("sort", ["SELECT k, s FROM many ORDER BY s"], prints=True),
        ]
        return within("256m", engine, cases)


class BoundedTpch(Tpc):
    """Its answers are checked against those of the same workload without a bound, so run that first."""

    peers = ()

    def __init__(self, scale: int, budget: str) -> None:
        super().__init__("tpch", scale, "text", routine=False)
        self.budget, self.answers_of = budget, self.name
        self.name, self.title = f"{self.name}-{budget}", f"{self.title}, with `howdah.memory={budget}`"

    def cases(self, bench: Bench, engine: str) -> list[Case]:
        return within(self.budget, engine, super().cases(bench, engine))


WORKLOADS = [ManyKeys(), BoundedTpch(1, "256m"), BoundedTpch(1, "2g"), BoundedTpch(10, "2g")]
