"""Log analysis and word count: work on strings, in each engine's own functions."""

from harness import datasets
from harness.sql import Case, SqlWorkload, Table
from harness.workload import HOWDAH, Bench

# The groups are address, time, method, path, status, bytes and agent.
# It has no backslash, which dialects read differently.
ACCESS_LOG = '([^ ]+) [^ ]+ [^ ]+ .([^ ]+ [^ ]+). "([A-Z]+) ([^ ]+) [^"]*" ([0-9]+) ([0-9]+) "([^"]*)"'
BROWSER = "(Chrome|Firefox|Safari)/([0-9]+)"


def statuses(engine: str) -> str:
    pattern = f"'^{ACCESS_LOG}$'"
    if engine == HOWDAH:
        fields = "requests"
    elif engine == "duckdb":
        names = ["address", "t", "verb", "path", "status", "sent", "agent"]
        fields = f"(SELECT unnest(regexp_extract(line, {pattern}, {names})) FROM access_log)"
    elif engine in ("spark", "sail"):
        groups = {"address": 1, "verb": 3, "status": 5, "sent": 6}
        extracted = ", ".join(f"regexp_extract(line, {pattern}, {n}) AS {name}" for name, n in groups.items())
        fields = f"(SELECT {extracted} FROM access_log)"
    else:
        match = (
            f"extractGroups(assumeNotNull(line), {pattern})" if engine == "chdb" else f"regexp_match(line, {pattern})"
        )
        fields = (
            "(SELECT g[1] AS address, g[3] AS verb, g[5] AS status, g[6] AS sent "
            f"FROM (SELECT {match} AS g FROM access_log))"
        )
    return (
        "SELECT verb, status, count(*), sum(CAST(sent AS BIGINT)), count(DISTINCT address) "
        f"FROM {fields} r GROUP BY verb, status"
    )


def expressions(engine: str) -> tuple[str, str, str, str, str]:
    """Returns a URL's host and its src parameter, two values in JSON, and a browser's version."""
    if engine == "duckdb":
        return (
            "regexp_extract(url, '://([^/]+)', 1)",
            "regexp_extract(url, '[?&]src=([^&]*)', 1)",
            "props ->> '$.device.os'",
            "props ->> '$.load_ms'",
            f"regexp_extract(agent, '{BROWSER}', 2)",
        )
    if engine == "datafusion":  # it has no JSON functions
        return (
            "regexp_match(url, '://([^/]+)')[1]",
            "regexp_match(url, '[?&]src=([^&]*)')[1]",
            """regexp_match(props, '"os":"([^"]*)"')[1]""",
            """regexp_match(props, '"load_ms":([0-9]+)')[1]""",
            f"regexp_match(agent, '{BROWSER}')[2]",
        )
    if engine == "chdb":
        return (
            "domain(url)",
            "extractURLParameter(url, 'src')",
            "JSONExtractString(props, 'device', 'os')",
            "JSONExtractInt(props, 'load_ms')",
            f"regexpExtract(agent, '{BROWSER}', 2)",
        )
    return (
        "parse_url(url, 'HOST')",
        "parse_url(url, 'QUERY', 'src')",
        "get_json_object(props, '$.device.os')",
        "get_json_object(props, '$.load_ms')",
        f"regexp_extract(agent, '{BROWSER}', 2)",
    )


class Logs(SqlWorkload):
    name, title = "logs", "Log analysis: JSON, URLs, regular expressions, RegexSerDe"

    def tables(self, bench: Bench) -> list[Table]:
        return [datasets.events(bench), datasets.synthetic(bench, "access_log", "line STRING", "access-log")]

    def cases(self, bench: Bench, engine: str) -> list[Case]:
        if engine == "polars":
            return [Case(name, [f"CALL {name}"]) for name in ("statuses", "hosts", "devices", "browsers")]
        host, source, system, load, version = expressions(engine)
        requests = (
            "CREATE EXTERNAL TABLE IF NOT EXISTS requests "
            "(address STRING, t STRING, verb STRING, path STRING, status STRING, sent STRING, agent STRING) "
            "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' "
            f"WITH SERDEPROPERTIES ('input.regex'='{ACCESS_LOG}') LOCATION '{self.tables(bench)[1].directory}'"
        )
        queries = {
            "hosts": f"SELECT h, s, count(*) FROM (SELECT {host} AS h, {source} AS s FROM events) e GROUP BY h, s",
            "devices": "SELECT os, count(*), sum(CAST(ms AS BIGINT)) "
            f"FROM (SELECT {system} AS os, {load} AS ms FROM events) e GROUP BY os",
            "browsers": f"SELECT v, count(*) FROM (SELECT {version} AS v FROM events) e GROUP BY v",
        }
        first = Case("statuses", [statuses(engine)], before=[requests] if engine == HOWDAH else [])
        return [first, *(Case(name, [sql]) for name, sql in queries.items())]


class WordCount(SqlWorkload):
    name, title = "wordcount", "Word count by explode(split()), 18 million words"

    def tables(self, bench: Bench) -> list[Table]:
        return [datasets.synthetic(bench, "books", "line STRING", "books")]

    def cases(self, bench: Bench, engine: str) -> list[Case]:
        words = {
            "duckdb": "unnest(string_split(line, ' '))",
            "datafusion": "unnest(string_to_array(line, ' '))",
            "chdb": "arrayJoin(splitByChar(' ', assumeNotNull(line)))",
        }.get(engine, "explode(split(line, ' '))")
        sql = (
            f"SELECT word, count(*) AS n FROM (SELECT {words} AS word FROM books) w "
            "GROUP BY word ORDER BY n DESC, word LIMIT 100"
        )
        return [Case("words", ["CALL words" if engine == "polars" else sql])]


WORKLOADS = [Logs(), WordCount()]
