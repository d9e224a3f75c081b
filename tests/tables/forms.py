"""Writing rows in each form that is read."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq

HEADER = ["user", "item", "rating", "timestamp"]


def as_text(rows, separator=",", header=HEADER, end="\n", **dialect):
    delimiter = separator if len(separator) == 1 else "\x1f"
    with io.StringIO() as text:
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\r\n", **dialect)
        writer.writerows([header[: len(rows[0])], *rows] if header else rows)
        return text.getvalue().replace(delimiter, separator).replace("\r\n", end)


def as_json_lines(rows, header=HEADER, **style):
    return "".join(json.dumps(dict(zip(header, row, strict=False)), **style) + "\n" for row in rows)


def as_parquet(columns, **options):
    """`columns` is a dictionary of them, or rows."""
    if isinstance(columns, list):
        columns = dict(zip(HEADER, zip(*columns, strict=True), strict=False))
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, **options)
    return sink.getvalue().to_pybytes()


def as_netflix_files(rows):
    """One text for each item. `rows` are (user, item, rating, date)."""
    files = {}
    for user, item, rating, date in rows:
        files[item] = files.get(item, f"{item}:\n") + f"{user},{rating},{date}\n"
    return files
