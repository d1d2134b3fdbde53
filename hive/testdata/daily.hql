CREATE TABLE IF NOT EXISTS takings (town STRING, total BIGINT) PARTITIONED BY (day STRING);

INSERT OVERWRITE TABLE takings PARTITION (day='${hivevar:day}')
SELECT town, sum(fare) FROM rides WHERE day = '${hivevar:day}' GROUP BY town;
