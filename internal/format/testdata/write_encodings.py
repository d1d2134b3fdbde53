"""Has pyarrow write the encodings, codecs and page layouts that the public files lack into a directory."""

import random
import sys
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

ROWS = 3000
random.seed(1)


def column(values: list[object], kind: pa.DataType) -> pa.Array:
    return pa.array([None if random.random() < 0.1 else random.choice(values) for _ in range(ROWS)], kind)


def numbers(bits: int) -> list[int]:
    return [random.getrandbits(random.randint(1, bits)) * random.choice((1, -1)) for _ in range(ROWS)]


words = [f"tea{n:x}" for n in numbers(40)]
table = pa.table(
    {
        "b": column([True, False], pa.bool_()),
        "i": column([*numbers(31)], pa.int32()),
        "big": column([*numbers(63)], pa.int64()),
        "outliers": column([*range(2000, 2100), 10**9], pa.int64()),
        "f": column([n / 8 for n in numbers(20)], pa.float32()),
        "d": column([n / 10 for n in numbers(50)], pa.float64()),
        "price": column([Decimal(n).scaleb(-3) for n in numbers(80)], pa.decimal128(30, 3)),
        "s": column([*words], pa.string()),
        "few": column([*words[:5]], pa.string()),
        "at": column([abs(n) for n in numbers(50)], pa.timestamp("us")),
        "lists": column([[], [None, []], [words[:3], None, words[3:9]]], pa.list_(pa.list_(pa.string()))),
    }
)
deltas = {"i": "DELTA_BINARY_PACKED", "big": "DELTA_BINARY_PACKED", "s": "DELTA_BYTE_ARRAY", "b": "RLE"}
deltas |= {"price": "DELTA_BYTE_ARRAY", "few": "DELTA_LENGTH_BYTE_ARRAY"}
split = dict.fromkeys(["i", "big", "f", "d", "price"], "BYTE_STREAM_SPLIT")
layouts: dict[str, dict[str, object]] = {
    "brotli": {"use_dictionary": False, "column_encoding": deltas, "data_page_version": "2.0"},
    "gzip": {"use_dictionary": False, "column_encoding": split, "write_page_checksum": True},
    "zstd": {"dictionary_pagesize_limit": 2000, "row_group_size": 2500},  # gives up on dictionaries midway
    "lz4": {"data_page_version": "2.0", "use_compliant_nested_type": False},
    "none": {"use_deprecated_int96_timestamps": True},
}
out = Path(sys.argv[1])
for codec, layout in layouts.items():
    pa.parquet.write_table(
        table, out / f"{codec}.parquet", compression=codec, data_page_size=500, write_batch_size=70, **layout
    )
for codec, version in (("zstd", "0.12"), ("zlib", "0.11"), ("uncompressed", "0.12")):
    pa.orc.write_table(
        table, out / f"{codec}.orc", compression=codec, file_version=version, dictionary_key_size_threshold=0.5
    )
