"""What every store must do."""

import io
import multiprocessing
import os
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mr.store import locate

CONTENT = random.Random(1).randbytes(300_000)


def names(folder, skip=None):
    return sorted(entry.path.below(folder) for entry in folder.walk(skip))


@pytest.mark.parametrize("content", [b"", b"x", CONTENT], ids=len)
def test_a_file_reads_back(folder, content):
    file = folder / "deep/er/file"
    with file.create() as writer:
        writer.write(content)
    assert file.read_bytes() == content
    with file.open() as reader:
        assert reader.read() == content
    assert file.stat().size == len(content)
    assert list(folder.walk()) == [file.stat()]
    assert file.digest()
    assert locate(str(file)) == file


@pytest.mark.parametrize(
    "name", ["two words", "a+b", "100%", "%20", "what?", "a#b", "k=v&w", "a;b,c", "Björk", "[*]"]
)
def test_odd_names_are_kept(folder, name):
    file = folder / name / f"{name}.tsv"
    file.write_bytes(b"content")
    file.copy_to(folder / name / "copy")
    assert names(folder) == sorted([f"{name}/{name}.tsv", f"{name}/copy"])
    assert locate(str(file)).read_bytes() == b"content"
    assert file.digest() == (folder / name / "copy").digest()
    (folder / name).delete()
    assert names(folder) == []


def test_what_is_missing(folder):
    (folder / "file").write_bytes(b"x")
    for path in (folder / "nothing", folder / "no/thing", folder / "file/below"):
        assert path.stat() is None
        assert names(path) == []
    assert folder.stat() is None
    assert names(folder / "file") == []
    missing = folder / "nothing"
    missing.delete()
    for use in (
        missing.open,
        missing.read_bytes,
        missing.digest,
        lambda: missing.read_into(memoryview(bytearray(1)), 0),
        lambda: missing.copy_to(folder / "copy"),
    ):
        with pytest.raises(FileNotFoundError) as caught:
            use()
        assert caught.value.filename == missing.url


@pytest.mark.parametrize(
    ("start", "size"), [(0, 10), (7, 200_000), (299_990, 100), (300_000, 5), (400_000, 5), (3, 0)]
)
def test_a_range_is_short_only_at_the_end(folder, start, size):
    (folder / "file").write_bytes(CONTENT)
    buffer = bytearray(size)
    count = (folder / "file").read_into(memoryview(buffer), start)
    assert buffer[:count] == CONTENT[start : start + size]


def test_arrays_are_written_and_filled_in_place(folder):
    with (folder / "file").create(durable=False) as writer:
        writer.write(np.arange(100).data)
    array = np.zeros(10, np.int64)
    assert (folder / "file").read_into(array.data, 8 * 40) == 80
    assert array.tolist() == list(range(40, 50))


def test_a_reader_seeks(folder):
    (folder / "file").write_bytes(CONTENT)
    with (folder / "file").open() as reader:
        assert reader.seek(-4, io.SEEK_END) == len(CONTENT) - 4
        assert reader.read(9) == CONTENT[-4:]
        reader.seek(5)
        assert (reader.read(3), reader.tell()) == (CONTENT[5:8], 8)


def test_readers_see_the_old_file_until_the_new_one_is_whole(folder):
    file = folder / "result"
    file.write_bytes(b"old")
    with file.create() as writer:
        writer.write(CONTENT)
        writer.flush()
        assert file.read_bytes() == b"old"
    assert file.read_bytes() == CONTENT


def test_a_failed_writer_leaves_no_trace(folder):
    def write_half():
        with (folder / "result").create() as writer:
            writer.write(CONTENT)
            raise KeyboardInterrupt

    (folder / "result").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert (folder / "result").read_bytes() == b"old"
    assert names(folder) == ["result"]


def test_a_pointer_is_never_missing_or_mixed_while_it_moves(folder):
    pointer, versions = folder / "pointer", [bytes([n]) * (5000 + n) for n in range(20)]
    pointer.write_bytes(versions[0])
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [pointer.write_bytes(version) for version in versions])
        seen = {pointer.read_bytes()}
        while not writing.done():
            seen.add(pointer.read_bytes())
        writing.result()
    assert seen <= set(versions)


def test_digest_follows_content_and_stamp_follows_writes(folder):
    first, second = folder / "first", folder / "second"
    first.write_bytes(b"rating 1")
    second.write_bytes(b"rating 1")
    assert first.digest() == second.digest()
    before = second.stat()
    assert second.stat() == before
    second.write_bytes(b"rating 2")
    assert first.digest() != second.digest()
    assert second.stat().stamp != before.stamp


def test_a_long_listing_is_complete_and_is_deleted_whole(folder):
    expected = [f"day {number:04}" for number in range(1030)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: (folder / name).write_bytes(b""), expected))
    assert names(folder) == expected
    folder.delete()
    assert names(folder) == []


def test_skipped_names_hide_all_below_them(folder):
    for name in ("_top/kept", "_top/_file", "_top/_folder/file", "_top/sub/kept"):
        (folder / name).write_bytes(b"")
    assert names(folder / "_top", lambda name: name.startswith("_")) == ["kept", "sub/kept"]


def test_a_folder_is_not_a_prefix_of_its_neighbours(folder):
    for name in ("out/file", "out2/file", "out.tsv"):
        (folder / name).write_bytes(b"")
    assert names(folder / "out") == ["file"]
    (folder / "out").delete()
    assert names(folder) == ["out.tsv", "out2/file"]
    (folder / "out.tsv").delete()
    assert names(folder) == ["out2/file"]


def test_copies_cross_stores(folder, tmp_path):
    source, back = locate(tmp_path / "source"), locate(tmp_path / "back")
    source.write_bytes(CONTENT * 30)
    source.copy_to(folder / "copy")
    (folder / "copy").share_with(folder / "shared")
    (folder / "copy").delete()
    (folder / "shared").copy_to(back)
    assert back.read_bytes() == CONTENT * 30


def test_threads_and_forked_children_read_at_once(folder):
    file = folder / "file"
    file.write_bytes(CONTENT)

    def reads_right(start):
        buffer = bytearray(5000)
        file.read_into(memoryview(buffer), start)
        return buffer == CONTENT[start : start + 5000]

    def all_right(first):
        with ThreadPoolExecutor(4) as pool:
            return all(pool.map(reads_right, range(first, 200_000, 10_000)))

    fork = multiprocessing.get_context("fork")
    children = [fork.Process(target=lambda n=n: os._exit(not all_right(n))) for n in (1, 2)]
    for child in children:
        child.start()
    assert all_right(0)
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0]
