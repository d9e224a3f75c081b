"""Inputs, as a user of the `luigi` command meets them."""

import gzip

import pytest

from mr.tables.schemas import NAMES
from tests.support import real_data
from tests.tables.forms import as_json_lines, as_netflix_files, as_parquet, as_text
from tests.tables.packing import as_tar, as_zip

ROWS = [(f"{u}", f"{i}", (u * i) % 5 + 1, "2005-09-06") for u in range(1, 9) for i in range(1, 7)]
FEW = {"measure": "cosine", "min_common": 1}


def lists(space, source, **options):
    space.outcome = space.run("RelatedItems", source=source, accept=True, **FEW | options)
    return space.tsv("related_items.tsv")


def failure(space, source, **options):
    outcome = space.attempt("RelatedItems", source=source, **FEW | options)
    assert not (space.out / "related_items.tsv").exists()
    return outcome.error


def write_days(space, days):
    for day in days:
        space.write(f"days/{day:03}.tsv", [(f"u{day}", item, day % 4 + 1) for item in "AB"])
    return space.folder / "days"


def parsed_pieces(space):
    manifests = [m for m in space.manifests("RelatedItems") if m.step == "ParseRatings"]
    return {piece for manifest in manifests for piece in manifest.pieces_named("rows")}


def test_a_folder_of_mixed_forms_gives_the_clean_result(space):
    clean = lists(space, space.write("clean.csv", as_text(ROWS)))
    assert "user = user ('1'), item = item ('1'), value = rating ('2')" in space.outcome.stdout
    space.write("days/1.csv.gz", gzip.compress(as_text(ROWS[:10], ";").encode("utf-16")))
    space.write("days/2.jsonl", as_json_lines(ROWS[10:20]))
    space.write("days/3.parquet", as_parquet(ROWS[20:30]))
    space.write("days/4.txt", "".join(as_netflix_files(ROWS[30:]).values()))
    space.write("days/5.csv", "user,item,rating\n")
    space.write("days/6.csv", "")
    assert lists(space, space.folder / "days") == clean


def test_files_within_an_archive(space):
    files = {f"set/mv_{i}.txt": text.encode() for i, text in as_netflix_files(ROWS).items()}
    members = {"get/set.tar": as_tar(files), "get/titles.txt": b"1,NULL,\xc9t\xe9, again\n"}
    archive = space.write("prize.tar.gz", gzip.compress(as_tar(members)))
    assert "prize.tar.gz/get/titles.txt" in failure(space, archive)
    assert "no file that matches sat.tar" in failure(space, archive / "sat.tar")
    options = {"names": archive / "titles.txt"}
    found = lists(space, archive / "set.tar", **options)
    assert found[0] == ["1", "1", "1", "0", "Été, again"]
    assert "48 read from 6 files" in space.outcome.stdout
    assert lists(space, archive / "set.tar", **options) == found
    assert space.outcome.ran == []
    assert lists(space, space.write("clean.csv", as_text(ROWS)), **options) == found


def test_rejects_are_kept_by_file_and_line_and_limited_for_each_file(space):
    members = {"a.csv": as_text(ROWS * 9), "b.csv": "Title\nuser,item,rating\n1,2,3\n1,2,x\n"}
    archive = space.write("days.zip", as_zip(members))
    message = failure(space, archive)
    assert f"{archive}/b.csv: 1 of 2 lines malformed" in message
    assert "line 4: the value is not a number: '1,2,x'" in message
    lists(space, archive, max_rejects="50%")
    assert "433 read from 2 files, 1 rejected" in space.outcome.stdout
    assert space.tsv("rejects/RelatedItems/source.tsv")[1:] == [
        [f"{archive}/b.csv", "4", "the value is not a number", "1,2,x"]
    ]


@pytest.mark.parametrize(
    "garbage",
    [
        b"this is garbage\n",
        b"Bad Gateway\n",
        b"<html><body>502</body></html>\n",
        bytes(range(256)),
        gzip.compress(b"u1\tA\t5\n" * 99)[:-9],
        b"userId,movieId,tag,timestamp\n1,2,funny,1445714994\n",
    ],
    ids=range(6),
)
def test_one_bad_file_among_many_fails_the_run_and_is_named(space, garbage):
    days = write_days(space, range(130))
    assert str(space.write("days/077.tsv", garbage)) in failure(space, days)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_same_file_twice_is_refused(space, pack):
    days = write_days(space, range(3))
    copy = space.write("days/copy", pack((days / "001.tsv").read_bytes()))
    assert f"{days}/001.tsv and {copy} have the same content" in failure(space, days)


def test_a_new_day_is_parsed_alone_and_an_old_day_can_go(space):
    days = write_days(space, range(200))
    lists(space, days)
    before = parsed_pieces(space)
    assert len(before) <= 64
    write_days(space, [200])
    assert lists(space, days)[1][3] == "201"
    assert len(parsed_pieces(space) - before) == 1
    (days / "001.tsv").unlink()
    assert lists(space, days)[1][3] == "200"
    assert len(parsed_pieces(space) - before) <= 4


def test_faults_in_names_and_aliases_are_reported(space):
    names, aliases = space.write("names", b"\x89PNG\0"), space.write("aliases", "9\t1\nalone\n")
    assert lists(space, space.write("rows", ROWS), names=names, aliases=aliases)[0][4] == "1"
    assert f"not used: {names}, line 1: this is not text" in space.outcome.stdout
    assert space.tsv("rejects/RelatedItems/aliases.tsv")[1][1] == "2"


@pytest.mark.parametrize("option", ["block", "allow"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"1\n2\n")[:-3], "cut short"),
        (b"id,why\n1,spam\n,spam\n", "line 3: the id is empty"),
    ],
    ids=["cut", "malformed"],
)
def test_a_list_that_cannot_be_read_fails_the_run(space, option, content, cause):
    message = failure(space, space.write("rows", ROWS), **{option: space.write("list", content)})
    assert message.startswith(str(space.folder / "list"))
    assert cause in message


def test_an_ambiguous_date_stops_the_run_until_the_option_settles_it(space):
    rows = space.write("rows", [*ROWS * 3, (1, 1, 5, "01/02/2024")])
    assert "line 145: the time may have the day or the month first" in failure(space, rows)
    rows = space.write("rows", [(*row[:3], "01/02/2024") for row in ROWS])
    assert lists(space, rows, time_format="%d/%m/%Y")


def test_columns_by_option_and_line_breaks_in_ids_and_names(space):
    rows = as_text([(i, "x", u) for u in "12" for i in ("a\tb", "c\nd")], ",", ["A", "B", "C"])
    names = space.write("names", 'id,name\n"a\tb","two\r\nlines"\n')
    options = {"user_column": "C", "item_column": 1, "names": names}
    assert lists(space, space.write("rows", rows), **options)[:2] == [
        [r"a\tb", r"a\tb", "1", "0", r"two\nlines"],
        [r"a\tb", r"c\nd", "1.0000", "2", r"c\nd"],
    ]
    assert "user = C ('1'), item = A ('a\\tb'), value = 1" in space.outcome.stdout


@pytest.mark.parametrize(
    ("source", "names", "rows"),
    [
        ("ml-latest-small/ratings.csv", "ml-latest-small/movies.csv", (100_836, 9_742)),
        ("movietweetings-100k/ratings.dat", "movietweetings-100k/movies.dat", (100_000, 10_506)),
        ("lastfm-2k/user_artists.dat", "lastfm-2k/artists.dat", (92_834, 17_632)),
        ("ml-latest-small/tags.csv", "lastfm-2k/tags.dat", (3_683, 11_946)),
    ],
)
def test_public_data_sets_are_read_whole(read, source, names, rows):
    ratings = read(real_data(source).read_bytes(), tasks=3)
    titles = read(real_data(names).read_bytes(), schema=NAMES, tasks=3)
    assert (len(ratings.rows), len(titles.rows)) == rows
    assert ratings.rejects == titles.rejects == []
