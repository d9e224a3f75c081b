"""Reading and writing points, without the steps between."""

import gzip
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mr.errors import InputError
from mr.kmeans.options import PointOptions
from mr.kmeans.reading import PointReader
from mr.kmeans.writing import coordinate_cells
from tests.tables.jobs import job_in, source_of

POINTS = [[1.5, -2.0], [0.25, 1000.0], [3.0, 0.5]]


def as_parquet(**columns):
    file = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), file, row_group_size=2)
    return file.getvalue().to_pybytes()


def read(folder, content, tasks=1, **options):
    """The points, and the texts of the rejected lines."""
    (folder / "points").write_bytes(content.encode() if isinstance(content, str) else content)
    job = job_in(folder, PointReader, threads=1, tasks=tasks)
    points, rejects = [], []
    for split in job.line_splits(source_of(folder / "points")):
        for chunk in job.map_points(split, PointOptions(**options), lambda chunk: chunk):
            points += chunk.coordinates.tolist()
            (tally,) = chunk.verdicts.tallies()
            rejects += tally.rejects["text"].to_pylist() if tally.rejects else []
    return points, rejects


@pytest.mark.parametrize(
    "content",
    [
        "1.5,-2\n.25,1e3\n+3.,0.5",
        "1.5, -2\r\n\r\n.25, 1000,\r\n,,\r\n3, .5\r\n",
        "   1.5    -2\n  0.25  1000\n   3     0.5\n",
        "# x y\n1.5 -2\n#note\n0.25 1000\n3 0.5\n",
        "\ufeffReport of 2024\n\nx;y\n1,5;−2\n0,25;1 000\n3;0,5\n",
        "1,5 -2\n0,25 1000\n3 0,5\n",
        '"x","y"\n"1.5","-2"\n"0.25","1,000.0"\n"3","0.5"\n',
        "name,2023,2024\na,1.5,-2\nb,0.25,1000\nc,3,0.5\n",
        "name, x, y\nCafé 0, 1.5, -2\nCafé 1, 0.25, 1000\nCafé 2, 3, 0.5\n",
        'name,x,y\n"two\nlines",1.5,-2\nb,0.25,1000\nname,x,y\nc,3,0.5\n',
        "x;y\n1,5;-2\n0,25;1.000\n3;0,5\n",
        as_parquet(id=[7, 8, 9], x=[1.5, 0.25, 3], y=[-2, 1000, 0.5], kind=["a", "b", None]),
        as_parquet(vector=pa.array(POINTS, pa.list_(pa.float32(), 2))),
        ",0,1\n0,1.5,-2\n1,0.25,1000\n2,3,0.5\n",
        "user_id|x|y|species\n7|1.5|-2|a b\n8|0.25|1000|c\n9|3|0.5|\n",
        '"","x","y"\n"1",1.5,-2\n"2",0.25,1000\n"3",3,0.5\n',
        '"x" "y"\n"1" 1.5 -2\n"2" 0.25 1000\n"3" 3 0.5\n',
        "Zoë\t1.5\t-2\nB\t0.25\t1000\nC\t3\t0.5\n".encode("latin-1"),
        gzip.compress("x\ty\n1.5\t-2\n0.25\t1000\n3\t0.5\n".encode("utf-16"), mtime=0),
    ],
    ids=lambda content: repr(content[:20]),
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == (POINTS, [])


@pytest.mark.parametrize(
    ("content", "options", "points"),
    [
        ("1,2,3,4\n", {"columns": "4,1-2"}, [[4, 1, 2]]),
        ("id,X\n1,2\n", {"columns": "x,id"}, [[2, 1]]),
        ("1,2,3\n", {"id": "1"}, [[2, 3]]),
        ("1,5\n2,25\n", {"decimal": ","}, [[1.5], [2.25]]),
        ("1.500;1,500\n", {"decimal": ","}, [[1500, 1.5]]),
        ("0,1,2\n.5,.5,.5\n", {}, [[0.5, 0.5, 0.5]]),
        ("0,1,2\n3,4,5\n", {}, [[0, 1, 2], [3, 4, 5]]),
    ],
)
def test_options_and_headers(tmp_path, content, options, points):
    assert read(tmp_path, content, **options) == (points, [])


def test_bad_lines_are_rejected(tmp_path):
    bad = ["1,NA", "NA,NA", "1", "1,2,3", "1,inf", "1,1e31", "1,-", ",2", "1.2.3,4", "#N/A,3"]
    assert read(tmp_path, "\n".join([*bad, "1,2", "3,4"])) == ([[1, 2], [3, 4]], bad)


def test_a_total_is_not_a_point(tmp_path):
    content = "town,x\nSumy,1\nB,2\nTotal,3\n"
    assert read(tmp_path, content) == ([[1], [2]], ["Total,3"])


@pytest.mark.parametrize("tasks", [1, 3])
def test_bad_parquet_rows_are_rejected(tmp_path, tasks):
    vectors = [[1, 2], [3], None, [4, None], [5, 6], [7, 8], [9, 9]]
    content = as_parquet(v=vectors, w=[0, 0, 0, 0, None, np.inf, 1])
    points, rejects = read(tmp_path, content, tasks)
    assert (points, len(rejects), rejects[0]) == ([[1, 2, 0], [9, 9, 1]], 5, "3\t0")
    with pytest.raises(InputError, match="'a', of string, cannot be used"):
        read(tmp_path, as_parquet(a=["1"]), columns="a")


def test_numbers_are_read_and_written_exactly(tmp_path):
    rng = random.Random(1)
    forms = [f"{{:.{places}{form}}}" for places in range(19) for form in "fe"]
    texts = [rng.choice(forms).format(rng.gauss() * 10 ** rng.randint(-9, 17)) for _ in range(9000)]
    values = np.array([float(text) for text in texts]).reshape(-1, 3) + 0.0
    lines = ["\t".join(texts[at : at + 3]) for at in range(0, len(texts), 3)]
    assert read(tmp_path, "\n".join(lines)) == (values.tolist(), [])
    written = [line.split("\t") for line in coordinate_cells(values).to_pylist()]
    assert np.array(written, float).tolist() == values.tolist()
    assert (
        coordinate_cells(np.array([[0, -0.5, 120, 1e-7]]))[0].as_py() == "0\t-0.5\t120\t0.0000001"
    )


def test_a_split_at_any_offset_gives_the_same_points(tmp_path):
    content = "title\r\nx,y\r\n1.5,-2\r\n\nbroken\r0.25,1e3\n3,0.5"
    for tasks in (1, 2, 3, 7, len(content)):  # the last cuts at every byte
        assert read(tmp_path, content, tasks) == (POINTS, ["broken"])


def outcome_of(folder, content, tasks):
    try:
        return read(folder, content, tasks)
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(60))
def test_any_bytes_give_points_rejects_or_a_clear_error(tmp_path, seed):
    rng = random.Random(seed)
    separator, width = rng.choice(",;\t "), rng.randint(1, 4)
    lines = (separator.join(f"{rng.gauss():.2f}" for _ in range(width)) for _ in range(30))
    content = bytearray("\n".join(lines).encode())
    alphabet = rng.choice([bytes(range(256)), b'019.,;:-+e \t\r\n"#\xff'])
    for _ in range(rng.choice([3, 30, 300])):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.randrange(3)] = rng.choices(alphabet, k=rng.randrange(4))
    whole = outcome_of(tmp_path, content, 1)
    assert outcome_of(tmp_path, content, rng.randint(2, 9)) == whole
    if isinstance(whole, str):
        assert whole.startswith(str(tmp_path / "points"))
    else:
        assert np.isfinite(whole[0]).all()
        assert 0 < len(whole[0]) + len(whole[1]) <= len(content.splitlines())
