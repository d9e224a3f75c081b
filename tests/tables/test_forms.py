"""Each way of saving a table gives the rows of the clean file."""

import csv
import datetime
import decimal
import uuid

import pyarrow as pa
import pytest

from mr.errors import InputError
from mr.tables.schemas import ALIASES, ID_LIST, NAMES
from tests.tables.forms import HEADER, as_json_lines, as_netflix_files, as_parquet, as_text
from tests.tables.packing import PACKINGS, as_tar

ODD_IDS = ["007", "7", "7.0", "NA", "null", "Björk", "AC/DC", "Earth, Wind & Fire", "9" * 20]
ROWS = [(f"u{n % 4}", ODD_IDS[n % 9], n % 7 / 2, 1_500_000_000 + n) for n in range(30)]
CSV = as_text(ROWS)
SAVED = {
    "a byte-order mark": CSV.encode("utf-8-sig"),
    "UTF-16": as_text(ROWS, "\t", end="\r\n").encode("utf-16"),
    "Windows": CSV.encode("cp1252"),
    "old Mac": as_text(ROWS, end="\r"),
    "no last line end": CSV.rstrip(),
    "all quoted": as_text(ROWS, quoting=csv.QUOTE_ALL),
    "all quoted, with tabs": as_text(ROWS, "\t", quoting=csv.QUOTE_ALL),
    "blank lines": CSV.replace("\n", "\n\n  \n,,,\n"),
    "empty rows in quotes": CSV.replace("\n", '\n"",""\n'),
    "comments": '# made today\n#by me, "myself\n' + CSV.replace("\n", "\n# a, b, 3\n"),
    "many comments": "# note\n" * 200 + as_text(ROWS, header=None),
    "a header in a comment": "# user item rating time\n" + as_text(ROWS, " ", None),
    "a title": "User item ratings,,,\nExported,2024,,\n,,,\n" + CSV,
    "a title with spaces": "User item ratings of 2024\n\n" + as_text(ROWS, " "),
    "a title and foreign names": "Export\n" + as_text(ROWS, ";", ["Kunde", "Ware", "Note", "Zeit"]),
    "Excel's hint": "sep=;\n" + as_text(ROWS, ";"),
    "numbered names": as_text(ROWS, ",", ["V1", "V2", "V3", "V4"]),
    "capitals": as_text(ROWS, ",", ["USER ID", "Item-Id", "RATING", "Time Stamp"]),
    "longer names": as_text(ROWS, ",", ["User-ID", "ISBN", "Book-Rating", "reviewDate"]),
    "another order": as_text([row[::-1] for row in ROWS], ",", HEADER[::-1]),
    "row numbers": as_text([(n, *row) for n, row in enumerate(ROWS)], ",", ["", *HEADER]),
    "more columns": as_text([(*row, "a\nb", 3) for row in ROWS], ",", [*HEADER, "note", "age"]),
    "spaces after commas": as_text(ROWS, "\t").replace("\t", " \t "),
    "empty last columns": CSV.replace("\n", ",,\n"),
    "joined with cat": as_text(ROWS[:9]) + "\ufeff" + as_text(ROWS[9:]),
    "decimal commas": as_text([(*r[:2], str(r[2]).replace(".", ","), r[3]) for r in ROWS], ";"),
    "the same, with spaces": as_text(
        [(*r[:2], str(r[2]).replace(".", ","), r[3]) for r in ROWS], " ", None
    ),
    "JSON Lines": as_json_lines(ROWS),
    "compact JSON Lines": as_json_lines(ROWS, ensure_ascii=False, separators=",:"),
    "nested JSON Lines": as_json_lines(
        [({"user": ['"}', {}]}, *row) for row in ROWS], ["extra", *HEADER]
    ),
    "Parquet": as_parquet(ROWS, row_group_size=7),
    "Parquet in a zip file": PACKINGS["zip"](as_parquet(ROWS)),
    **{name: pack(CSV.encode()) for name, pack in PACKINGS.items()},
    **{
        f"{separator!r} {'with' if header else 'without'} a header": as_text(
            ROWS, separator, header
        )
        for separator in (",", ";", "\t", " ", "|", "::")
        for header in (HEADER, None)
    },
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_as_people_save_it(read, saved):
    for tasks in (1, 5):
        found = read(SAVED[saved], tasks=tasks)
        assert (found.rows, found.rejects) == (ROWS, [])


@pytest.mark.parametrize("separator", [",", "\t", " ", "|"])
def test_odd_ids_that_first_appear_on_the_last_line(read, separator):
    plain = [(str(n), str(n), 1.0) for n in range(200)]
    for odd in [*ODD_IDS, 'a "b"', f"a{separator}b", "#1"]:
        rows = [*plain, ("1", odd, 2.0)]
        assert read(as_text(rows, separator, None)).rows == rows


@pytest.mark.parametrize("separator", [",", "\t", "|"])
def test_a_quoted_line_break_that_first_appears_late(read, separator):
    rows = [*((str(n), "a", 1.0) for n in range(200)), ("1", "b\nc", 2.0)]
    text = as_text(rows, separator, None)
    assert all(read(text, cut_at=len(text) - back).rows == rows for back in range(1, 14))


def test_a_quote_mark_that_belongs_to_the_text(read):
    names = [("1", '"Weird Al" Yankovic'), ("2", '"Heroes"'), ("3", '"Open'), ("4", 'Mix 12"')]
    assert read("".join(f"{a}\t{b}\turl\n" for a, b in names), schema=NAMES).rows == names


def test_rejects_have_their_lines_and_reasons(read):
    text = 'Title\nuser,item,rating\n1,"a\nb",5\n2,a\n\n3,a,five\n,a,1\n4,a,1,9\n5,a,inf\n6,é,x'
    for tasks in (1, 9):
        found = read(text.encode("cp1252"), tasks=tasks)
        assert found.rows == [("1", "a\nb", 5)]
        assert found.rejects == [
            (5, "too few fields: expected 3", "2,a"),
            (7, "the value is not a number", "3,a,five"),
            (8, "the user is empty", ",a,1"),
            (9, "too many fields: expected 3", "4,a,1,9"),
            (10, "the value is not a number", "5,a,inf"),
            (11, "the value is not a number", "6,é,x"),
        ]


def test_a_quote_left_open_does_not_reach_into_the_next_small_file(read):
    files = [f'{n},"a,1\n{n},b,1\n' if n % 2 else f'{n},c",1\n' for n in range(200)]
    assert len(read(*files).rows) == 300


def test_netflix_files_their_tar_and_their_join(read):
    rows = [(str(n), str(n // 5), n % 5 + 1, "2005-09-06") for n in range(400)]
    files = as_netflix_files(rows)
    archive = as_tar({f"training_set/mv_{i}.txt": text.encode() for i, text in files.items()})
    expected = [(*row[:3], 1_125_964_800) for row in rows]
    for contents in (files.values(), [archive], ["".join(files.values())]):
        found = read(*contents, tasks=3)
        assert (found.rows, found.rejects) == (expected, [])


def test_ratings_below_a_broken_movie_line_go_to_no_other_movie(read):
    found = read("1:\n7,5,2005-09-06\n2x:\n8,4,2005-09-06\n3:\n9\n")
    assert [row[:2] for row in found.rows] == [("7", "1")]
    assert [line for line, _, _ in found.rejects] == [4, 6]


@pytest.mark.parametrize(
    "text",
    [
        "1,2003,Amélie\n2,NULL,Me, Myself, and I\n",
        "1|Amélie|01-Jan-1995||http://x|0|1\n2|Me, Myself, and I|01-Jan-1995||http://y|1|0\n",
        "1::Amélie::Comedy|Romance\n2::Me, Myself, and I::Comedy|Drama\n",
        'movieId,title,genres\n1,Amélie,Comedy|Romance\n2,"Me, Myself, and I",Comedy\n',
        "1,Amélie,,\n2,Me, Myself, and I,,\n,,,\n",
        "tagID\ttagValue\n1\tAmélie\n2\tMe, Myself, and I\n",
        "Title;ID\nAmélie;1\nMe, Myself, and I;2\n",
    ],
)
def test_titles(read, text):
    found = read(text.encode("latin-1"), schema=NAMES)
    assert (found.rows, found.rejects) == ([("1", "Amélie"), ("2", "Me, Myself, and I")], [])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("book\nThe Beatles\n", ["book", "The Beatles"]),
        (
            "Earth, Wind & Fire\nCrosby, Stills & Nash\n",
            ["Earth, Wind & Fire", "Crosby, Stills & Nash"],
        ),
        ('7\n8\n"Earth, Wind & Fire"\n', ["7", "8", "Earth, Wind & Fire"]),
        ("Item ID\n10,000 Maniacs\n", ["10,000 Maniacs"]),
        ("Björk\n7\n8\n", ["Björk", "7", "8"]),
        ("7,spam\n8,sold out, for now\n9\n", ["7", "8", "9"]),
        ("Blocked\nreason;artist\nspam;ABBA\n", ["ABBA"]),
        ("ABBA\tspam\n", ["ABBA"]),
    ],
)
def test_lists_of_ids(read, text, ids):
    found = read(text, schema=ID_LIST)
    assert ([row[0] for row in found.rows], found.rejects) == (ids, [])


def test_ids_on_one_line_are_not_taken_for_one(read):
    with pytest.raises(InputError, match="one id or several"):
        read("7,8,9\n", schema=ID_LIST)


def test_aliases_by_their_header(read):
    assert read("to,from\na,b\n", schema=ALIASES).rows == [("b", "a")]


def test_json_keeps_numeric_ids_as_written_and_rejects_line_by_line(read):
    lines = [
        '{"user": 1, "item": 12345678901234567890123, "rating": 4}',
        '{"rating": "4.5", "item": 7.0, "user": "\\u00e9\\t\\"x"}',
        '{"user": 1, "item": null, "rating": 4}',
        '{"user": 1, "item": [2], "rating": 4}',
        '{"user": 1, "item": 2}',
        '{"user": 1, "item": 2, "rating": 4',
    ]
    found = read("\n".join(lines))
    assert found.rows == [("1", "12345678901234567890123", 4), ('é\t"x', "7.0", 4.5)]
    assert found.reasons == [
        "the item is empty",
        "the item is neither a string nor a number",
        "the value is not a number",
        "it is not a JSON object",
    ]
    with pytest.raises(InputError, match="one object to a line"):
        read('[\n  {"user": 1, "item": 2},\n  {"user": 1, "item": 3}\n]')


@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [
        ("item", pa.array([2**63 + 1], pa.uint64()), str(2**63 + 1)),
        ("item", pa.array(["a"]).dictionary_encode(), "a"),
        ("item", pa.array([b"\xe9"]), "é"),
        ("item", pa.array([uuid.UUID(int=10).bytes], pa.uuid()), str(uuid.UUID(int=10))),
        ("rating", pa.array([0.1], pa.float32()), 0.1),
        ("rating", pa.array([decimal.Decimal("3.50")]), 3.5),
        ("rating", pa.array([True]), 1),
        ("timestamp", pa.array([86_400_000], pa.timestamp("ms", "Asia/Tokyo")), 86_400),
        ("timestamp", pa.array([datetime.date(1970, 1, 2)]), 86_400),
        ("timestamp", pa.array([None]), float("-inf")),
    ],
)
def test_parquet_types(read, name, column, expected):
    columns = {"user": [1], "item": [2], "rating": [3], "timestamp": [4], "nested": [[1]]}
    (row,) = read(as_parquet(columns | {name: column})).rows
    assert row[HEADER.index(name)] == expected


def test_parquet_nulls_are_rejects_and_a_cut_file_is_refused(read):
    content = as_parquet([(1, 2, 3.0), (None, 2, 3.0), (1, 2, None)], row_group_size=1)
    assert read(content, tasks=4).rejects == [
        (2, "the user is empty", "\t2\t3"),
        (3, "the value is not a number", "1\t2\t"),
    ]
    with pytest.raises(InputError, match="cut short"):
        read(content[:-5])
