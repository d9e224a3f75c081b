"""Seeded properties of each parser."""

import csv
import gzip
import io
import json
import random
import re

import pytest

from mr.errors import InputError
from mr.tables.schemas import ALIASES, ID_LIST, NAMES, PLAYS, RATINGS
from tests.tables.forms import as_json_lines, as_netflix_files, as_parquet, as_text
from tests.tables.packing import PACKINGS

ROWS = [(str(n % 5), str(n // 3), n % 4 + 0.5, "2005-09-06") for n in range(9)]
CLEAN = {
    "comma": as_text(ROWS, quoting=csv.QUOTE_NONNUMERIC).encode(),
    "tab": as_text(ROWS, "\t", None, "\r\n").encode(),
    "space": as_text(ROWS, " ", None).encode(),
    "colons": as_text(ROWS, "::").encode(),
    "UTF-16": as_text(ROWS, ";").encode("utf-16"),
    "netflix": "".join(as_netflix_files(ROWS).values()).encode(),
    "json": as_json_lines(ROWS).encode(),
    "parquet": as_parquet(ROWS, row_group_size=4),
    **{name: PACKINGS[name](as_text(ROWS).encode()) for name in ("zip", "tar.gz", "xz", "zstd")},
}
NOISE = [
    *(bytes([byte]) for byte in b'",;\t :|\r\n#{}[]\\0a.-\xe9\xff\0'),
    b'""',
    b"\n7:\n",
    b'\n"',
]


def damaged(content, rng, start=0):
    content = bytearray(content)
    for _ in range(rng.choice([1, 2, 5, 10])):
        at = rng.randrange(min(start, len(content)), len(content) + 1)
        content[at : at + rng.choice([0, 1, 1, 3])] = rng.choice([*NOISE, rng.randbytes(2)])
    return bytes(content)


@pytest.mark.parametrize("form", CLEAN)
def test_any_bytes_give_rows_rejects_or_a_clear_error(read, form):
    rng, messages = random.Random(form), []
    for _ in range(100):
        content = damaged(CLEAN[form], rng)
        if rng.random() < 0.1:
            content = content[:8] + b"".join(rng.choices(NOISE, k=rng.randrange(40)))
        schema = rng.choice([RATINGS, RATINGS, PLAYS, NAMES, ALIASES, ID_LIST])
        try:
            found = read(content, schema=schema)
        except InputError as error:
            messages.append(str(error))
            continue
        assert all(isinstance(row[0], str) and row[0] for row in found.rows)
        assert all(line > 0 and reason for line, reason, _ in found.rejects)
    assert all(re.fullmatch(r"/.*/file\d+\b.*: .+[.?]", message, re.S) for message in messages)


def every_split(read, content):
    """Two tasks that meet at each offset, and a stream that is taken in chunks of each size."""
    for offset in range(1, len(content)):
        yield read(content, cut_at=offset)
    for size in range(1, len(content), 7):
        yield read(gzip.compress(content), memory=16 * size)


@pytest.mark.parametrize("form", ["comma", "tab", "space", "colons", "netflix", "json", "parquet"])
def test_a_split_at_any_offset_gives_the_same_rows_and_rejects(read, form):
    rng, content = random.Random(form), CLEAN[form]
    if form == "parquet":
        splits = (read(content, cut_at=offset) for offset in range(1, len(content), 41))
    else:
        content = content.replace(b"2005-09-06", b"7")[:150]
        content = damaged(content, rng, content.index(b"\n", 20)).replace(b"\0", b"")
        splits = every_split(read, content)
    whole = read(content)
    assert whole.rows
    assert all(found == whole for found in splits)


def odd_text(rng):
    return (
        "x" + "".join(rng.choices(['"', '"', ",", "\n", "\t", " ", "é", "1", "\\", "}"], k=3)) + "y"
    )


@pytest.mark.parametrize("seed", range(3))
def test_quoted_newlines_are_read_as_the_csv_module_reads_them(read, seed):
    rng = random.Random(seed)
    cells = ['",\n', ',\n"', '\n""\n', "1,2,3\n4,5,6", ","]
    text = as_text([(odd_text(rng), rng.choice(cells), n) for n in range(6)])
    expected = [(u, i, float(v)) for u, i, v in list(csv.reader(io.StringIO(text)))[1:]]
    assert all(found.rows == expected for found in every_split(read, text.encode()))


def test_json_lines_are_read_as_the_json_module_reads_them(read):
    rng = random.Random(1)
    rows = [([{odd_text(rng): odd_text(rng)}], odd_text(rng), odd_text(rng), n) for n in range(500)]
    text = as_json_lines(rows, ["more", "item", "user", "rating"])
    objects = map(json.loads, text.splitlines())
    assert read(text, tasks=3).rows == [(o["user"], o["item"], o["rating"]) for o in objects]
