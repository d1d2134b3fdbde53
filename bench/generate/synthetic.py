"""Makes data with skewed keys, NULLs and long strings. Values are hashes of row numbers, so every run makes the same.

Usage: synthetic.py NAME OUT
"""

import sys
from pathlib import Path

import duckdb

MACROS = """
CREATE MACRO draw(i, salt, n) AS (hash(i, salt) % n)::BIGINT;
CREATE MACRO skewed(i, salt, n) AS floor(pow(n, (hash(i, salt) % 1000000) / 1000000))::BIGINT;
CREATE MACRO one_of(i, salt, choices) AS choices[1 + draw(i, salt, len(choices))];
CREATE MACRO sometimes(i, salt, value) AS CASE WHEN draw(i, salt, 10) > 0 THEN value END;
CREATE MACRO word(n) AS translate(substr(md5(n::VARCHAR), 1, 2 + n % 9), '0123456789', 'ghilmnorst');
CREATE MACRO moment(i) AS TIMESTAMP '2024-03-01' + to_seconds(draw(i, 'at', 30 * 86400));
CREATE MACRO path(i) AS one_of(i, 'path', ['/item/' || skewed(i, 'item', 100000), '/search/' || word(draw(i, 'q', 999)),
    '/cart', '/item/' || draw(i, 'item', 100000) || '/reviews']);
CREATE MACRO agent(i) AS 'Mozilla/5.0 (' || one_of(i, 'os', ['X11; Linux x86_64', 'Windows NT 10.0; Win64; x64',
    'Macintosh; Intel Mac OS X 14_4']) || ') ' || one_of(i, 'browser', [
    'AppleWebKit/537.36 (KHTML, like Gecko) Chrome/',
    'Gecko/20100101 Firefox/', 'AppleWebKit/605.1.15 Version/17.4 Safari/']) || (100 + draw(i, 'v', 30)) || '.0';
"""

# About one event in ten is sent again, with a higher version.
EVENTS = """
SELECT i - (draw(i, 'again', 10) = 0)::INT AS event_id, i AS version,
    sometimes(i, 'user', skewed(i, 'user', 500000)) AS user_id, strftime(moment(i), '%Y-%m-%d %H:%M:%S') AS ts,
    sometimes(i, 'country', one_of(i, 'c', ['us', 'us', 'us', 'in', 'cn', 'de', 'br', 'jp', 'ng', 'fr'])) AS country,
    'https://' || one_of(i, 'host', ['www', 'm', 'shop', 'eu']) || '.example.com' || path(i)
        || '?src=' || one_of(i, 'src', ['mail', 'ad', 'search', 'feed']) || '&s=' || draw(i, 's', 1000000000) AS url,
    agent(i) AS agent, sometimes(i, 'amount', (skewed(i, 'amount', 100000) / 100)::DECIMAL(10, 2)) AS amount,
    '{"page":"' || path(i) || '","device":{"os":"' || one_of(i, 'device', ['android', 'ios', 'linux', 'windows'])
        || '","width":' || 320 * (1 + draw(i, 'w', 6)) || '},"load_ms":' || skewed(i, 'load', 9000) || '}' AS props
FROM range({rows}) t(i)
"""

USERS = """
SELECT i, word(i) || ' ' || word(i * 7), sometimes(i, 'segment', one_of(i, 's', ['new', 'casual', 'regular', 'vip'])),
    DATE '2019-01-01' + draw(i, 'joined', 1800)::INT
FROM range(500000) t(i)
"""

ACCESS_LOG = """
SELECT format('10.{}.{}.{} - - [{} +0000] "{} {} HTTP/1.1" {} {} "{}"', n % 200, n // 200 % 250, n // 50000,
    strftime(moment(i), '%d/%b/%Y:%H:%M:%S'), one_of(i, 'method', ['GET', 'GET', 'GET', 'POST']), path(i),
    one_of(i, 'status', [200, 200, 200, 200, 304, 404, 500]), skewed(i, 'bytes', 500000), agent(i))
FROM (SELECT i, skewed(i, 'ip', 1000000) AS n FROM range(1000000) t(i))
"""

BOOKS = """
WITH vocabulary AS (SELECT n, word(n) AS word FROM range(200000) t(n))
SELECT string_agg(word, ' ' ORDER BY i) FROM range(18000000) t(i) JOIN vocabulary ON n = skewed(i, 'word', 200000)
GROUP BY i // 12 ORDER BY i // 12
"""

NUMBERS = """
SELECT i, draw(i, 'key', 5000000), word(skewed(i, 'tag', 1000000)), sometimes(i, 'n', draw(i, 'n', 1000))
FROM range(10000000) t(i)
"""

# The first and third columns never repeat; half the rows share one value of the second.
KEYS = """
SELECT i * 2654435761 % 4294967311, if(i % 2 = 0, 0, i), 'name-' || i * 48271 % 2147483647, i % 1000
FROM range(20000000) t(i)
"""

TEXT = "FORMAT csv, DELIMITER '\t', HEADER false, QUOTE ''"


def events(rows: int) -> str:
    return EVENTS.replace("{rows}", str(rows))


def main() -> None:
    name, out = sys.argv[1], Path(sys.argv[2])
    db = duckdb.connect()
    db.sql(MACROS)
    query, file, options = {
        "events": (events(2_000_000), "part.tsv", TEXT),
        "events-gzip": (events(1_000_000), "part.tsv.gz", TEXT),
        "events-csv": (events(2_000_000), "part.csv", "FORMAT csv"),
        "events-json": (events(2_000_000), "part.json", "FORMAT json"),
        "events-small": (events(200_000), "all", TEXT),
        "users": (USERS, "part.tsv", TEXT),
        "access-log": (ACCESS_LOG, "part.log", TEXT),
        "books": (BOOKS, "part.txt", TEXT),
        "keys": (KEYS, "part.tsv", TEXT),
        "numbers": (NUMBERS, "part.tsv", TEXT),
    }[name]
    db.sql(f"COPY ({query}) TO '{out / file}' ({options})")
    if name == "events-small":
        lines = (out / file).read_text().splitlines(keepends=True)
        (out / file).unlink()
        for i in range(10_000):
            (out / f"part-{i:05}.tsv").write_text("".join(lines[i::10_000]))


if __name__ == "__main__":
    main()
