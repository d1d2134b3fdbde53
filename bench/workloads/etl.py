"""A nightly script: drop repeated events, join them with users, write daily Parquet partitions, and report on those."""

from harness import datasets
from harness.sql import Case, SqlWorkload, Table
from harness.workload import HOWDAH, Bench

CLEAN = """
SELECT e.event_id AS event_id, e.user_id AS user_id, upper(coalesce(e.country, 'unknown')) AS country,
    u.segment AS segment, {item} AS item, {age} AS age, e.amount AS amount, substr(e.ts, 1, 10) AS dt
FROM (
    SELECT event_id, user_id, country, url, ts, amount,
        row_number() OVER (PARTITION BY event_id ORDER BY version DESC) AS newest
    FROM events
) e LEFT JOIN users u ON e.user_id = u.user_id
WHERE e.newest = 1
"""

REPORT = """
SELECT dt, country, count(*), count(DISTINCT user_id), sum(amount), max(age), max(item), min(segment)
FROM {written} GROUP BY dt, country
"""

COLUMNS = "event_id BIGINT, user_id BIGINT, country STRING, segment STRING, item STRING, age INT, amount DECIMAL(10,2)"
ITEM = "regexp_extract(e.url, '/item/([0-9]+)', 1)"


def script(engine: str) -> list[str]:
    if engine in (HOWDAH, "spark", "sail"):
        clean = CLEAN.format(item=ITEM, age="datediff(to_date(e.ts), u.joined)")
        create = {
            HOWDAH: f"CREATE EXTERNAL TABLE clean ({COLUMNS}) PARTITIONED BY (dt STRING) STORED AS PARQUET "
            "LOCATION '{out}/clean' TBLPROPERTIES ('parquet.compression'='snappy')"
        }.get(
            engine,
            f"CREATE TABLE clean ({COLUMNS}, dt STRING) USING parquet PARTITIONED BY (dt) LOCATION '{{out}}/clean'",
        )
        insert = "INSERT OVERWRITE TABLE clean PARTITION (dt)" if engine == HOWDAH else "INSERT INTO clean"
        return [create, insert + clean, REPORT.format(written="clean")]
    if engine == "duckdb":
        clean = CLEAN.format(item=ITEM, age="e.ts::TIMESTAMP::DATE - u.joined")
        return [
            f"COPY ({clean}) TO '{{out}}/clean' (FORMAT parquet, PARTITION_BY (dt))",
            REPORT.format(written="read_parquet('{out}/clean/*/*')"),
        ]
    if engine == "datafusion":
        item = "coalesce(regexp_match(e.url, '/item/([0-9]+)')[1], '')"
        clean = CLEAN.format(item=item, age="CAST(CAST(substr(e.ts, 1, 10) AS DATE) AS INT) - CAST(u.joined AS INT)")
        return [
            f"COPY ({clean}) TO '{{out}}/clean/' STORED AS PARQUET PARTITIONED BY (dt) "
            "OPTIONS ('format.compression' 'snappy')",
            "CREATE EXTERNAL TABLE clean STORED AS PARQUET LOCATION '{out}/clean/'",
            REPORT.format(written="clean"),
        ]
    if engine == "chdb":
        clean = CLEAN.format(item="extract(e.url, '/item/([0-9]+)')", age="dateDiff('day', u.joined, toDate(e.ts))")
        return [
            f"INSERT INTO FUNCTION file('{{out}}/clean/{{_partition_id}}.parquet') "
            f"PARTITION BY assumeNotNull(dt) {clean} SETTINGS output_format_parquet_compression_method = 'snappy'",
            REPORT.format(written="file('{out}/clean/*')"),
        ]
    return ["CALL nightly {out}/clean"]


class Nightly(SqlWorkload):
    name, title = "etl", "Nightly ETL script, 2 million events"

    def tables(self, bench: Bench) -> list[Table]:
        users = datasets.synthetic(bench, "users", "user_id BIGINT, name STRING, segment STRING, joined DATE", "users")
        return [datasets.events(bench), users]

    def cases(self, bench: Bench, engine: str) -> list[Case]:
        return [Case("nightly", script(engine), before=[] if engine == "polars" else ["DROP TABLE IF EXISTS clean"])]


WORKLOADS = [Nightly()]
