"""Answers from a published version. Nothing here loads Luigi or pandas; only `explain` Numba."""
