"""The seven measures of Cantador, Bellogín and Vallet, "Content-based Recommendation in Social
Tagging Systems" (RecSys 2010). Each of them is

    Σ over shared tags of user weight · item weight / (user divisor · item divisor)
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from mr.kernels.weights import bm25_weight
from mr.records import record

if TYPE_CHECKING:
    from mr.columns import Array

FOLDS = 5  # of the paper's cross-validation


@record
class Bm25:
    k1: float = 2.0
    b: float = 0.75


class Terms(Protocol):
    """A value for each tag of each profile. A profile is a user's tags, or an item's."""

    @property
    def tf(self) -> Array:
        """The tag's assignments in this profile."""

    @property
    def idf(self) -> Array:
        """ln(profiles / profiles with the tag)."""

    @property
    def relative_size(self) -> Array:
        """The profile's assignments / the mean of all profiles."""


def bm25(terms: Terms, shape: Bm25) -> Any:
    return bm25_weight(terms.tf, terms.idf, terms.relative_size, shape.k1, shape.b)


WEIGHTINGS: dict[str, Callable[[Terms, Bm25], Any]] = {
    "presence": lambda terms, _: terms.tf > 0,
    "tf": lambda terms, _: terms.tf,
    "tfidf": lambda terms, _: terms.tf * terms.idf,
    "bm25": bm25,
}


class Scaling(NamedTuple):
    """How a measure reads one side's profiles. `largest` is the highest tf of any profile."""

    weighting: str
    divisor: Literal["one", "largest", "norm"] = "one"

    @property
    def needs_sizes(self) -> bool:
        return self.weighting in ("tfidf", "bm25")


class Measure(NamedTuple):
    user: Scaling
    item: Scaling


MEASURES = {
    "tf_u": Measure(Scaling("tf", "largest"), Scaling("presence")),
    "tf_i": Measure(Scaling("presence"), Scaling("tf", "largest")),
    "cos_tf": Measure(Scaling("tf", "norm"), Scaling("tf", "norm")),
    "cos_tfidf": Measure(Scaling("tfidf", "norm"), Scaling("tfidf", "norm")),
    "bm25_u": Measure(Scaling("bm25"), Scaling("presence")),
    "bm25_i": Measure(Scaling("presence"), Scaling("bm25")),
    "cos_bm25": Measure(Scaling("bm25", "norm"), Scaling("bm25", "norm")),
}
