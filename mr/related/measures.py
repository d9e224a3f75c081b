"""The measures by name, and what each needs. Their formulas are in scores.py and ease.py."""

from dataclasses import dataclass
from typing import NamedTuple


class Measure(NamedTuple):
    code: int
    min_common: int  # the default
    defined_from: int = 1  # common users
    uses_values: bool = False
    needs_variance: bool = False
    weighted: bool = False  # by BM25


PEARSON, CORRELATION, COSINE, OCHIAI, JACCARD, LLR, PROBABILITY, LIFT, EASE = range(9)

MEASURES = {
    "pearson": Measure(PEARSON, 20, defined_from=4, uses_values=True, needs_variance=True),
    "correlation": Measure(CORRELATION, 20, defined_from=2, uses_values=True, needs_variance=True),
    "cosine": Measure(COSINE, 2, uses_values=True),
    "bm25": Measure(COSINE, 2, uses_values=True, weighted=True),
    "ochiai": Measure(OCHIAI, 2),
    "jaccard": Measure(JACCARD, 2),
    "llr": Measure(LLR, 2),
    "probability": Measure(PROBABILITY, 2),
    "lift": Measure(LIFT, 10),
    "ease": Measure(EASE, 1),
}
EASE_LAMBDA = 50.0
TAGS = "tags"  # a fill that is no measure of users


@dataclass(frozen=True)
class Method:
    """A measure with its settings."""

    measure: str
    min_common: int
    shrink: float = 0.0
    ease_lambda: float = 0.0

    def __str__(self) -> str:
        settings = {"shrink": self.shrink, "ease-lambda": self.ease_lambda}
        if self.min_common != MEASURES[self.measure].min_common:
            settings["min-common"] = self.min_common
        return " ".join([self.measure, *(f"--{k} {v:g}" for k, v in settings.items() if v)])

    def for_pairs(self) -> "Method":
        """What the pair kernel computes. Beside ease, it serves the items that ease leaves.

        A shrinkage of λ makes its scores as cautious about rare items as ease's are.
        """
        if self.measure != "ease":
            return self
        return Method("ochiai", self.min_common, self.ease_lambda)


def method_for(
    measure: str,
    min_common: int | None = None,
    shrink: float = 0.0,
    ease_lambda: float | None = None,
) -> Method:
    """With defaults for what is not given."""
    least = max(min_common or MEASURES[measure].min_common, MEASURES[measure].defined_from)
    penalty = (ease_lambda or EASE_LAMBDA) if measure == "ease" else 0
    return Method(measure, least, float(shrink), float(penalty))
