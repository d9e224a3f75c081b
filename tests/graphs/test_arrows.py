import random

import pytest

from mr.graphs.arrows import read_arrows
from mr.tables.lines import Lines


def read(content):
    """The links, and the number of rows and the reason of each rejected line."""
    data = bytearray(content.encode() if isinstance(content, str) else content)
    links, verdicts = read_arrows(Lines.of(data, 0, len(data), None).decoded())
    names, (tally,) = links.names.to_pylist(), verdicts.tallies()
    pairs = [(names[a], names[b]) for a, b in zip(links.sources, links.targets, strict=True)]
    return pairs, tally.rows, tally.rejects["reason"].to_pylist() if tally.rejects else []


@pytest.mark.parametrize(
    "line",
    [
        "A -> B C",
        "A->B C",
        " \tA\t->\tB \t C \r\n",
        "A → B C",
        "A\xa0->\xa0B\xa0C",
        "A -> B, C",
        "A -> B,C;",
        '"A"->\'B\' "C"',
        "# A -> Z\n\n,,\n#note\nA -> B\rA -> C",
    ],
)
def test_ways_to_write_two_links(line):
    pairs, _, rejects = read(line)
    assert (pairs, rejects) == ([("A", "B"), ("A", "C")], [])


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("'Ann Lee'", "Ann Lee"),
        ('"Lee, Ann -> x"', "Lee, Ann -> x"),
        ("O'Brien", "O'Brien"),
        ("'t", "'t"),
        ("Jean-Luc", "Jean-Luc"),
        ("£5—à", "£5—à"),
        ("#tag", "#tag"),
        ("https://example.org/a,b;c#d", "https://example.org/a,b;c#d"),
    ],
)
def test_what_a_name_may_hold(written, name):
    assert read(f"{written} -> {written}, Z") == ([(name, name), (name, "Z")], 1, [])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("A B", "no arrow"),
        ("-> B", "no name before"),
        ("Ann Lee -> B", "several names before"),
        ("A -> B -> C", "more than one arrow"),
        ('A -> B "C', "quote mark"),
        ('A -> ""', "quote mark"),
    ],
)
def test_a_malformed_line_gives_none_of_its_links(line, reason):
    pairs, rows, (said,) = read(f"X -> Y\n{line}\nY -> X\n")
    assert (pairs, rows) == ([("X", "Y"), ("Y", "X")], 2)
    assert reason in said


def noise(seed, size):
    bits = [*(b"a b cd / , ; # ' \" - > \xff \xe2 \0".split()), "→".encode(), b"\r", b"\t"]
    bits += [b" ", b"\n", b"\nx->", b"->"] * 2
    return b"".join(random.Random(seed).choices(bits, k=size))


@pytest.mark.parametrize("seed", range(10))
def test_any_bytes_read_the_same_line_by_line(seed):
    content = noise(seed, 600)
    pairs, rows, rejects = read(content)
    apart = [read(line) for line in content.splitlines()]
    assert pairs == [pair for own, _, _ in apart for pair in own] != []
    assert rows == sum(own for _, own, _ in apart)
    assert rejects == [reason for _, _, own in apart for reason in own] != []
    assert all(source and target for source, target in pairs)


@pytest.mark.parametrize("line", [b"A -> B 'c d'", b"A,'c d'"])
def test_a_split_at_any_offset_gives_the_same_rows_and_rejects(space, line):
    """With more tasks than bytes, a split starts at every byte."""
    lines = [b"\xef\xbb\xbf# note", *(line.replace(b"A", a) for a in (b"\xc3\xa9", b"x")), b"odd"]
    source = space.write("graph.txt", b"\r\n".join(lines))
    found = []
    for tasks in (1, 100):
        out = space.folder / str(tasks)
        space.run("IncomingLinks", source=source, out=out, tasks=tasks, max_rejects="50%")
        names = ("incoming_links.tsv", "rejects/IncomingLinks/source.tsv")
        found.append([space.tsv(name, out) for name in names])
    assert found[0] == found[1]
    assert found[0][0][-1][1] == "x é"
    assert found[0][1][-1][1::2] == ["4", "odd"]


@pytest.mark.parametrize("seed", range(8))
def test_any_file_gives_rows_or_a_clear_error(space, seed):
    content = (
        noise(seed, 300).replace(b"\0", b"") if seed % 2 else random.Random(seed).randbytes(99)
    )
    source = space.write("noise", content)
    outcome = space.attempt("IncomingLinks", source=source, max_rejects="100%")
    if outcome.status:
        assert "noise" in outcome.error
    else:
        assert {len(row) for row in space.tsv("incoming_links.tsv")} == {2}
