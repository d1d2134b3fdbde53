"""The workloads that Polars' users would write with its expressions, as its SQL cannot say them."""

from collections.abc import Callable

import polars as pl

from workloads.logs import ACCESS_LOG

Frames = dict[str, pl.LazyFrame]
col = pl.col


def nightly(frames: Frames, out: str) -> pl.LazyFrame:
    latest = frames["events"].filter(col("version") == col("version").max().over("event_id"))
    latest.join(frames["users"], on="user_id", how="left").select(
        "event_id",
        "user_id",
        col("country").fill_null("unknown").str.to_uppercase(),
        "segment",
        col("url").str.extract("/item/([0-9]+)").fill_null("").alias("item"),
        (col("ts").str.slice(0, 10).str.to_date() - col("joined")).dt.total_days().alias("age"),
        "amount",
        col("ts").str.slice(0, 10).alias("dt"),
    ).sink_parquet(pl.PartitionBy(out, key="dt", include_key=False), mkdir=True, compression="snappy")
    written = pl.scan_parquet(out, hive_partitioning=True)
    return written.group_by("dt", "country").agg(
        pl.len(),
        col("user_id").drop_nulls().n_unique(),
        col("amount").sum(),
        col("age").max(),
        col("item").max(),
        col("segment").min(),
    )


def statuses(frames: Frames) -> pl.LazyFrame:
    fields = frames["access_log"].select(col("line").str.extract_groups(f"^{ACCESS_LOG}$")).unnest("line")
    return fields.group_by("3", "5").agg(pl.len(), col("6").cast(pl.Int64).sum(), col("1").n_unique())


def hosts(frames: Frames) -> pl.LazyFrame:
    host, source = col("url").str.extract("://([^/]+)"), col("url").str.extract("[?&]src=([^&]*)")
    return frames["events"].group_by(host.alias("host"), source.alias("source")).len()


def devices(frames: Frames) -> pl.LazyFrame:
    system, load = col("props").str.json_path_match("$.device.os"), col("props").str.json_path_match("$.load_ms")
    return frames["events"].group_by(system.alias("os")).agg(pl.len(), load.cast(pl.Int64).sum())


def browsers(frames: Frames) -> pl.LazyFrame:
    return frames["events"].group_by(col("agent").str.extract("(Chrome|Firefox|Safari)/([0-9]+)", 2)).len()


def words(frames: Frames) -> pl.LazyFrame:
    counts = frames["books"].select(col("line").str.split(" ").explode()).group_by("line").len()
    return counts.sort(["len", "line"], descending=[True, False]).head(100)


def write_parquet(frames: Frames, file: str) -> pl.LazyFrame:
    frames["lineitem"].drop("trailing_field").sink_parquet(file, compression="snappy")
    return pl.LazyFrame()


PROGRAMS: dict[str, Callable[..., pl.LazyFrame]] = {
    f.__name__: f for f in (nightly, statuses, hosts, devices, browsers, words, write_parquet)
}
