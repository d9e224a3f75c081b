import gzip
import random
import threading

import pytest

from mr.errors import InputError
from mr.tables import unpacking
from mr.tables.cuts import LONGEST_LINE
from mr.tables.line_job import LineJob
from mr.tables.streams import drain
from mr.tables.verdicts import Verdicts
from tests.tables.jobs import job_in, source_of
from tests.tables.packing import PACKINGS, as_tar, as_zip

LINES = [f"Björk {number} €" for number in range(300)]
TEXT = "".join(f"{line}\n" for line in LINES)


def chunks_of(folder, *contents, name="file", **resources):
    paths = [folder / f"{number}{name}" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    job = job_in(folder, LineJob, **resources)
    splits = job.line_splits(source_of(*paths))
    return [chunk for split in splits for chunk in job.map_lines(split, lambda lines: lines)]


def lines_of(folder, *contents, **options):
    return [line for c in chunks_of(folder, *contents, **options) for line in c.texts().to_pylist()]


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_packed_file_streams_in_chunks_that_fit_the_memory(tmp_path, packing):
    chunks = chunks_of(tmp_path, PACKINGS[packing](TEXT.encode()), memory=1 << 14, tasks=3)
    assert [line for chunk in chunks for line in chunk.texts().to_pylist()] == LINES
    assert max(chunk.size for chunk in chunks) < 600


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, end):
    assert lines_of(tmp_path, end.join(LINES).encode(encoding), tasks=7) == LINES


def test_lines_of_two_encodings_in_one_file(tmp_path):
    assert lines_of(tmp_path, "é\n".encode() + b"\xe9\x81\n") == ["é", "é\x81"]


def test_a_split_at_any_offset_gives_each_line_once(tmp_path):
    content = bytes(random.Random(1).choices(b"ab\r\n", k=60))
    for tasks in range(1, 61):
        assert lines_of(tmp_path, content, tasks=tasks) == content.decode().splitlines()


@pytest.mark.parametrize("packing", ["gzip", "bzip2", "xz", "zstd", "zip", "tar.gz"])
def test_a_file_cut_short_is_named(tmp_path, packing):
    content = PACKINGS[packing](TEXT.encode())
    for size in (0, 1, 10, len(content) // 2, len(content) - 1):
        with pytest.raises(InputError, match=r"0day\.gz.*cut short"):
            lines_of(tmp_path, content[:size], name="day.gz")


@pytest.mark.parametrize("size", [514, 1024, 1100, 1536, 2048])
def test_a_tar_cut_short_even_between_members(tmp_path, size):
    with pytest.raises(InputError, match="cut short"):
        lines_of(tmp_path, as_tar({"a": b"one\n", "b": b"two\n"})[:size])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("tasks", [1, 5])
def test_the_longest_line(tmp_path, pack, tasks):
    longest = b"a\n" + b"x" * LONGEST_LINE
    assert len(lines_of(tmp_path, pack(longest + b"\r\nb"), tasks=tasks)) == 3
    with pytest.raises(InputError, match="longer than the limit of 1 MiB"):
        lines_of(tmp_path, pack(longest + b"x\r\nb"), tasks=tasks)


def test_a_file_that_unpacks_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "FREELY_UNPACKED", 1 << 20)
    for pack in (gzip.compress, PACKINGS["zip"]):
        with pytest.raises(InputError, match="over 200 times its size"):
            lines_of(tmp_path, pack(b"1 2 3\n" * 500_000))


def test_what_is_not_text(tmp_path):
    nested = b"a\n"
    for _ in range(6):
        nested = gzip.compress(nested)
    for content, cause in {
        b"\x89PNG\0\0": "not text",
        as_zip({"[Content_Types].xml": b""}): "Save it as CSV",
        nested: "layers deep",
        "abc".encode("utf-16")[:-1]: "cut short",
    }.items():
        with pytest.raises(InputError, match=cause):
            lines_of(tmp_path, content)


def test_many_small_files_are_few_chunks_but_each_has_its_account(tmp_path):
    chunks = chunks_of(tmp_path, *(f"{n}\r\rbad".encode() for n in range(640)))
    assert len(chunks) <= 64
    verdicts = Verdicts.of(chunks[0])
    texts = chunks[0].texts().to_numpy(zero_copy_only=False)
    verdicts.skip(texts == "")
    verdicts.reject(texts == "bad", "it is bad")
    found = [(t.lines, t.rows, t.rejects["line"].tolist()) for t in verdicts.tallies()]
    assert found == [(3, 1, [2])] * len(chunks[0].origins)


def test_one_thread_unpacks_while_another_works():
    second_made = threading.Event()

    def stream():
        yield 1
        second_made.set()
        yield 2

    assert drain([stream()], lambda item: (item, second_made.wait(20)), 2) == [(1, True), (2, True)]
