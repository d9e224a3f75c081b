"""Made-up search queries, whose words follow Zipf's law."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import offsets_of
from mr.tables.tsv import tsv_lines

_WORDS = 1_000_000
_QUERIES_AT_ONCE = 1_000_000
_LETTERS = list("etaoinshrdlcumwfgypbvkéüñж")


def write_queries(path: Path, seed: int, megabytes: float) -> None:
    """One to seven words, with single spaces. Some of the words are not ASCII."""
    rng = np.random.default_rng(seed)
    count = min(_WORDS, int(megabytes * 20_000))
    shares = np.array([1 / (at + 3) if at < 22 else 0.006 for at in range(len(_LETTERS))])
    letters = pa.array(_LETTERS, pa.large_string())
    lengths = rng.integers(2, 6, count) + np.log10(np.arange(count) + 1).astype(int)
    spelling = rng.choice(len(letters), lengths.sum(), p=shares / shares.sum())
    words = _joined(letters.take(spelling), lengths, "")
    with path.open("wb") as file:
        while (wanted := int((megabytes * 1e6 - file.tell()) / 32)) > 1000:
            lengths = 1 + rng.binomial(6, 0.4, min(wanted, _QUERIES_AT_ONCE))
            # Rank r has a share of about 1 / (r + 30).
            ranks = (30 * (1 + count / 30) ** rng.random(lengths.sum()) - 30).astype(int)
            file.write(tsv_lines([_joined(words.take(ranks), lengths, " ")]))


def _joined(parts: pa.Array, lengths: np.ndarray, separator: str) -> pa.Array:
    lists = pa.LargeListArray.from_arrays(offsets_of(lengths), parts)
    return pc.binary_join(lists, pa.scalar(separator, pa.large_string()))
