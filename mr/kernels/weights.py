"""Term weights that more than one pipeline uses."""

from typing import Any

BM25_K1, BM25_B = 2.0, 0.75


def bm25_weight(
    tf: Any, idf: Any, relative_size: Any, k1: float = BM25_K1, b: float = BM25_B
) -> Any:
    """Robertson's BM25. `relative_size` is the document's size over the mean."""
    return idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * relative_size))
