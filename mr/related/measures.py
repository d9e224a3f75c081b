"""The measures by name, and what each needs. Their formulas are in scores.py."""

from typing import NamedTuple


class Measure(NamedTuple):
    code: int
    min_common: int  # the default
    defined_from: int = 1  # common users
    uses_values: bool = False
    needs_variance: bool = False


PEARSON, CORRELATION, COSINE, JACCARD, LLR, PROBABILITY, LIFT = range(7)

MEASURES = {
    "pearson": Measure(PEARSON, 20, defined_from=4, uses_values=True, needs_variance=True),
    "correlation": Measure(CORRELATION, 20, defined_from=2, uses_values=True, needs_variance=True),
    "cosine": Measure(COSINE, 2, uses_values=True),
    "jaccard": Measure(JACCARD, 2),
    "llr": Measure(LLR, 2),
    "probability": Measure(PROBABILITY, 2),
    "lift": Measure(LIFT, 10),
}
