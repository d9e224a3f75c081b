import random

import numpy as np
import pytest

from mr.columns import texts_of
from mr.job import BlockJob
from mr.records import Resources
from mr.store import locate
from mr.tables.ordered import merged, write_ordered, write_run


def job_in(folder, memory=1 << 30):
    job = BlockJob([])
    job.root, job.attempt = locate(str(folder)), locate(str(folder / "attempt"))
    job.resources = Resources(memory, 1, 1)
    return job


def lists_run(job, lists):
    rows = [row for _, own in lists for row in own]
    return write_run(
        job,
        {"user": texts_of(user for user, _ in lists)},
        {
            "item": texts_of(item for item, _ in rows),
            "score": np.array([s for _, s in rows], float),
        },
        np.array([len(own) for _, own in lists], int),
    )


@pytest.mark.parametrize("memory", [1 << 16, 1 << 21, 1 << 30])
@pytest.mark.parametrize(("partitions", "by_range"), [(1, False), (7, False), (7, True)])
def test_lists_come_out_in_the_order_of_their_owners(tmp_path, memory, partitions, by_range):
    rng, job = random.Random(1), job_in(tmp_path, memory)
    sizes = [rng.choice([0, 1, 3, 25]) for _ in range(3000)] + [5000]
    lists = [
        (f"{rng.choice('aZé0')}{user}", [(f"i{rng.randrange(99)}", n / 8) for n in range(size)])
        for user, size in enumerate(sizes)
    ]
    ordered = sorted(lists, key=lambda entry: entry[0].encode())
    share = len(lists) // partitions + 1
    shares = [
        ordered[at * share : (at + 1) * share] if by_range else lists[at::partitions]
        for at in range(partitions)
    ]
    runs = [lists_run(job, own) for own in [*shares, []][: partitions + (partitions > 1)]]
    part = write_ordered(job, "lists", runs, decimals=3)

    expected = [f"{user}\t{item}\t{score:.3f}" for user, own in ordered for item, score in own]
    assert (tmp_path / part.pieces["lists.tsv"].path).read_text().splitlines() == expected
    assert part.counters == {"result_rows": len(expected)}


def test_keys_can_descend_and_batches_follow_the_budget(tmp_path):
    job = job_in(tmp_path, 1 << 20)
    counts = np.random.default_rng(1).integers(9, size=30_000)
    words = [f"w{at}" for at in range(len(counts))]
    runs = [
        write_run(job, {"n": counts[at::3], "word": texts_of(words[at::3])}, descending=["n"])
        for at in range(3)
    ]
    batches = list(merged(job, runs))
    rows = [row for b in batches for row in zip(-b["n"], b["word"].to_pylist(), strict=True)]
    assert rows == sorted(zip(-counts, words, strict=True))
    assert max(len(batch["n"]) for batch in batches) < 5000


def test_an_empty_result_still_has_its_columns(tmp_path):
    job = job_in(tmp_path)
    (batch,) = merged(job, [lists_run(job, []), lists_run(job, [])])
    assert {name: len(column) for name, column in batch.items()} == {
        "user": 0,
        "item": 0,
        "score": 0,
    }
