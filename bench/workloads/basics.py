"""Workloads of one query each, that every peer takes in the same words."""

from collections.abc import Callable
from functools import partial

from harness import datasets
from harness.sql import SQL_PEERS, Case, SqlWorkload, Table
from harness.workload import Bench


class Query(SqlWorkload):
    def __init__(
        self, name: str, title: str, table: Callable[[Bench], Table], sql: str, peers: tuple[str, ...] = SQL_PEERS
    ) -> None:
        self.name, self.title, self.table, self.sql, self.peers = name, title, table, sql, peers

    def tables(self, bench: Bench) -> list[Table]:
        return [self.table(bench)]

    def cases(self, bench: Bench, engine: str) -> list[Case]:
        return [Case(self.name, [self.sql])]


class PrintedQuery(Query):
    def cases(self, bench: Bench, engine: str) -> list[Case]:
        return [Case(self.name, [self.sql], prints=True)]


SCAN = (
    "SELECT country, count(*) AS n, sum(CAST(user_id AS BIGINT)) AS users, max(url) AS last_url "
    "FROM events WHERE country <> '' AND ts >= '2024-03-08' GROUP BY country"
)

WORKLOADS = [
    Query(
        "groupby",
        "GROUP BY, 10 million rows into 4.3 million groups",
        datasets.numbers,
        "SELECT k, count(*) AS c, sum(n) AS total, max(tag) AS tag FROM numbers GROUP BY k ORDER BY c DESC, k LIMIT 10",
    ),
    PrintedQuery(
        "orderby", "ORDER BY of 10 million rows, printed", datasets.numbers, "SELECT * FROM numbers ORDER BY tag, k, id"
    ),
    PrintedQuery("print", "Printing 10 million rows", datasets.numbers, "SELECT * FROM numbers"),
    Query("gzip", "Scan of one gzip file", partial(datasets.events, data="events-gzip"), SCAN),
    Query("small-files", "Scan of 10,000 small files", partial(datasets.events, data="events-small"), SCAN),
    Query("csv", "Scan of quoted CSV", partial(datasets.events, data="events-csv", storage="csv"), SCAN),
    Query("json", "Scan of JSON lines", partial(datasets.events, data="events-json", storage="json"), SCAN),
    Query(
        "transform",
        "TRANSFORM of 10 million rows through cat",
        datasets.numbers,
        "SELECT count(*), max(tag) FROM (SELECT TRANSFORM (id, tag) USING 'cat' AS (id, tag) FROM numbers) t",
        peers=("spark",),
    ),
]
