-- A tour of howdah on a made-up bicycle-hire scheme. Run it from the top of the repository:
--
--   howdah sql -f examples/tour.hql
--
-- Its tables go to the database "tour" in howdah's home, and it can be run again.

DROP DATABASE IF EXISTS tour CASCADE;
CREATE DATABASE tour;
USE tour;
SET hive.cli.print.header=true;

-- Load two CSV files.
CREATE TABLE stations (id INT, name STRING, district STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
TBLPROPERTIES ('skip.header.line.count'='1');

CREATE TABLE rides (started TIMESTAMP, station INT, minutes INT, fare DECIMAL(6,2))
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
TBLPROPERTIES ('skip.header.line.count'='1');

LOAD DATA LOCAL INPATH 'examples/data/stations.csv' INTO TABLE stations;
LOAD DATA LOCAL INPATH 'examples/data/rides.csv' INTO TABLE rides;

-- Join and aggregate. This runs as MapReduce jobs.
SELECT s.district, count(*) AS rides, sum(r.fare) AS takings
FROM rides r JOIN stations s ON r.station = s.id
GROUP BY s.district
ORDER BY takings DESC;

-- Write a table with a partition for each day.
CREATE TABLE daily (station STRING, rides BIGINT, takings DECIMAL(10,2))
PARTITIONED BY (day DATE);

INSERT OVERWRITE TABLE daily PARTITION (day)
SELECT s.name, count(*), sum(r.fare), to_date(r.started)
FROM rides r JOIN stations s ON r.station = s.id
GROUP BY s.name, to_date(r.started);

SHOW PARTITIONS daily;

-- Each day's best station.
SELECT day, station, takings
FROM daily
QUALIFY rank() OVER (PARTITION BY day ORDER BY takings DESC) = 1
ORDER BY day;
