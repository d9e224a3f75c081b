"""Which column is which, and how numbers and dates are read."""

import datetime

import pytest

from mr.errors import InputError
from mr.tables.schemas import PLAYS
from tests.tables.forms import as_json_lines, as_parquet, as_text


@pytest.mark.parametrize(
    "content",
    [
        "User 1,Item 5\n",
        "User 1\tItem 5\t2024-01-31\n",
        "order_id,product,customer,colour\n9,Item 5,User 1,red\n",
        "user,item,timestamp\nUser 1,Item 5,1500000000\n",
        as_json_lines([("User 1", "Item 5")]),
        as_parquet([("User 1", "Item 5")]),
    ],
    ids=range(6),
)
def test_without_a_value_column_every_value_is_one(read, content):
    assert read(content, schema=PLAYS).rows == [("User 1", "Item 5", 1)]
    assert read(content).rows[0][:3] == ("User 1", "Item 5", 1)


@pytest.mark.parametrize(
    ("text", "columns", "row"),
    [
        ("a,b,c,d,e\n1,2,3,4,5\n", {"user": "E", "item": "a", "value": "3"}, ("5", "1", 3)),
        ("1,2,3,4,5\n", {"user": "2", "item": "1", "value": "5", "time": "3"}, ("2", "1", 5, 3)),
        ("1,2,3\n", {"user": "2", "item": "1"}, ("2", "1", 3)),
        ("user,item,rating\n1,2,3\n", {"user": "item", "item": "user"}, ("2", "1", 3)),
        ("user,item,rating\n1,2,3\n", {"value": "none"}, ("1", "2", 1)),
        ("user,item,rating,date\n1,2,3,soon\n", {"time": "none"}, ("1", "2", 3)),
        ("item,user,Bewertung\n1,2,3\n", {}, ("2", "1", 3)),
    ],
)
def test_columns_named_by_options(read, text, columns, row):
    assert read(text, columns=columns).rows == [row]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("1,2,3,4,5\n", {}, "line 1: there are 5 columns .* --user-column and --item-column"),
        ("Top\nmovieId,title,genres\n1,a,b\n", {}, "line 2: the header .* --user-column"),
        ("user,item,shop,price,size\n1,2,a,3,4\n", {}, r"column 4 \('price'\) .* --value-column"),
        ("1 2 1500000000\n" * 20, {}, "column 3 looks like times"),
        ("user,item\n1,2\n", {"value": "stars"}, "stars is not there: the columns are 'user'"),
        ("1,2\n", {"value": "3"}, "--value-column 3 is not there"),
        ("1,2\n", {"user": "1", "item": "1"}, "--item-column 1 is taken twice"),
    ],
)
def test_unclear_columns_are_not_guessed(read, text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns=columns)


@pytest.mark.parametrize("text", ["u1 A five\n", "u1 A five\nu2 A 3\n", "u1 A\nu2 A 3\n"])
def test_a_faulty_first_row_is_no_header(read, text):
    assert [line for line, _, _ in read(text).rejects] == [1]


def column_of(read, cells, field, separator="\t", **options):
    rows = [("u", "i", cell) if field == 2 else ("u", "i", 1, cell) for cell in cells]
    found = read(as_text(rows, separator), **options)
    return found.reasons[0] if found.rejects else [row[field] for row in found.rows]


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["+1", "−2", "1e3", ".5", "1.125"], {}, [1, -2, 1000, 0.5, 1.125]),
        (["1 500", "1'500.5", "1\u202f500"], {}, [1500, 1500.5, 1500]),
        (["1,500", "2,5", "1.500"], {}, [1.5, 2.5, 1500]),
        (["1,500", "2.5"], {}, [1500, 2.5]),
        (["1,500", "1,000,000"], {}, [1500, 1e6]),
        (["1.500", "1.000.000"], {}, [1500, 1e6]),
        (["1.234,5", "1,234.5", "2,5", "2.5"], {}, [1234.5, 1234.5, 2.5, 2.5]),
        (["1,500"], {"decimal": ","}, [1.5]),
        (["1,500", "1.500"], {"decimal": "."}, [1500, 1.5]),
        (["1.500", "1.000.000"], {"decimal": ","}, [1500, 1e6]),
        (["4000000000"], {"schema": PLAYS}, [4e9]),
    ],
)
def test_numbers(read, cells, options, values):
    assert column_of(read, cells, 2, **options) == values


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["1,500", "7"], {}),
        (["1.500", "7"], {"schema": PLAYS}),
        (["1.500", "7"], {"separator": ";"}),
        (["1.500", "2,5", "2.5"], {}),
    ],
)
def test_a_mark_that_could_be_either_asks_for_the_option(read, cells, options):
    assert "--decimal" in column_of(read, cells, 2, **options)


DAYS = [datetime.datetime(2024, m, d, tzinfo=datetime.UTC) for m, d in [(1, 2), (5, 9), (12, 25)]]


@pytest.mark.parametrize(
    "forms",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f%z"),
        *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%-m/%-d/%y", "%d.%m.%y", "%d-%b-%y"),
        *("%b %-d, %Y", "%-d %B %Y", "%m/%d/%Y %I:%M:%S %p", "%a, %d %b %Y %H:%M:%S GMT"),
        *("%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%d|%d/%m/%Y|%d/%m/%Y %H:%M"),
    ],
)
def test_dates(read, forms):
    cells = [day.strftime(form) for day, form in zip(DAYS, forms.split("|") * 3, strict=False)]
    assert column_of(read, cells, 3) == [day.timestamp() for day in DAYS]


def test_epoch_times_in_any_unit(read):
    assert column_of(read, ["1500000000" + "000" * n for n in range(4)], 3) == [1.5e9] * 4


def test_the_order_of_day_and_month(read):
    assert "--time-format" in column_of(read, ["01/02/2024", "03/03/2024"], 3)
    assert "--time-format" in column_of(read, ["01/02/2024", "13/02/2024", "02/13/2024"], 3)
    assert column_of(read, ["02/01/2024"], 3, time_format="%d/%m/%Y") == [DAYS[0].timestamp()]
    settled_late = ["02/01/2024"] * 200 + ["25/12/2024"]
    assert column_of(read, settled_late, 3)[0] == DAYS[0].timestamp()
    assert column_of(read, ["2024-01-02", "soon"], 3) == "the time is not a time"


@pytest.mark.parametrize("mark", ".,")
def test_numbers_and_times_that_never_repeat(read, mark):
    """Enough of them that the reader does not look for the distinct ones."""
    rows = [(f"u{at % 50}", f"i{at % 7}", at + 1 / 16, 1.5e9 + at) for at in range(20_000)]
    lines = [f"{u};{i};{value};{time:.0f}".replace(".", mark) for u, i, value, time in rows]
    lines[9] = f'u9;i2;"9{mark}0625"; 1500000009'
    header = "user;item;rating;timestamp"
    found = read("\n".join([header, *lines[:99], "u1;i1;many;5", "", header, *lines[99:]]))
    assert found.rows == rows
    assert found.rejects == [(101, "the value is not a number", "u1;i1;many;5")]
