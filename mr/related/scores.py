"""From the sums over a pair's common users to its score."""

import math
from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.jit import inlined, subroutine
from mr.related.measures import CORRELATION, COSINE, JACCARD, LIFT, LLR, OCHIAI, PEARSON, Measure

LARGEST_R = 0.9999
Z_95 = 1.96
PEARSON_SHRINK = 20


class Sums(NamedTuple):
    """Over the n common users, of x − x0 and y − y0: x is the row item's value, y the column's."""

    n: int
    x: float
    y: float
    xx: float
    yy: float
    xy: float
    x0: float
    y0: float


class Scoring(NamedTuple):
    measure: int
    min_common: int
    all_users: float  # N
    weights: Array  # by n: the factor for the amount of evidence
    margins: Array  # by n: tanh(1.96 / √(n − 3))
    users: Array  # by item
    inverse_norms: Array  # by item
    above_chance: bool = False  # a probability counts only if the pair's lift is over 1


def scoring_for(
    measure: Measure, min_common: int, shrink: float, all_users: int, users: Array, squares: Array
) -> Scoring:
    n = np.maximum(np.arange(users.max(initial=0) + 1.0), measure.defined_from)
    weights, margins = n / (n + shrink), np.zeros(0)
    if measure.code == PEARSON:
        weights *= (n / (n + PEARSON_SHRINK)) ** 2 * np.log(n) / math.log(max(all_users, 2))
        margins = np.tanh(Z_95 / np.sqrt(n - 3))
    inverse_norms = np.divide(1, np.sqrt(squares), np.zeros(len(squares)), where=squares > 0)
    return Scoring(
        measure.code, min_common, float(all_users), weights, margins, users * 1.0, inverse_norms
    )


@inlined
def pair_scores(
    scoring: Scoring, row: int, column: int, sums: Sums, floor: float
) -> tuple[float, float]:
    """The column's score in the row's list, and the reverse. Those under `floor` may be 0."""
    n, weight = float(sums.n), scoring.weights[np.uint64(sums.n)]
    if scoring.measure in (PEARSON, CORRELATION):
        score = correlation(sums) if weight > floor else 0.0
        if scoring.measure == PEARSON and score > 0:
            score = moved_down(min(score, LARGEST_R), scoring.margins[np.uint64(sums.n)])
    elif scoring.measure == COSINE:
        score = _cosine(scoring, row, column, sums)
    else:
        a, b, everyone = scoring.users[row], scoring.users[column], scoring.all_users
        if scoring.measure == OCHIAI:
            score = n / math.sqrt(a * b)
        elif scoring.measure == JACCARD:
            score = n / (a + b - n)
        elif scoring.measure == LIFT:
            score = n * everyone / (a * b)
        elif scoring.measure == LLR:
            excess = n * everyone - a * b
            # G² ≤ 2χ², which takes no logarithm.
            ceiling = 2 * everyone * excess**2 / (a * b * (everyone - a) * (everyone - b))
            worth_it = excess > 0 and ceiling * weight > floor
            score = log_likelihood_ratio(n, a, b, everyone) if worth_it else 0.0
        elif scoring.above_chance and n * everyone <= a * b:
            score = 0.0
        else:
            return weight * n / a, weight * n / b
    return weight * score, weight * score


@inlined
def correlation_may_exceed(sums: Sums, weight: float, floor: float) -> bool:
    """False only if the pair's score is not over `floor`. It takes no root and no branch."""
    weighted = weight * _covariance(sums)
    return bool((weighted > 0) & (weighted**2 * (1 + 1e-9) >= floor**2 * _variances(sums)))


@inlined
def other_may_exceed(scoring: Scoring, row: int, column: int, sums: Sums, floor: float) -> bool:
    """The same for the other measures, of which only a cosine is cheap to rule out."""
    return bool((scoring.measure != COSINE) | (_cosine(scoring, row, column, sums) > floor))


@inlined
def cancels(sums: Sums) -> bool:
    """Whether a variance, n·Σx² − (Σx)², loses over ten of its bits in the subtraction."""
    kept = sums.n * (1 - 2.0**-10)
    return bool((sums.x * sums.x > kept * sums.xx) | (sums.y * sums.y > kept * sums.yy))


@inlined
def _cosine(scoring: Scoring, row: int, column: int, sums: Sums) -> float:
    dot = sums.xy + (sums.x0 * sums.y + sums.y0 * sums.x) + sums.n * (sums.x0 * sums.y0)
    norms = scoring.inverse_norms
    return float(dot * (norms[np.uint64(row)] * norms[np.uint64(column)]))


@inlined
def _covariance(sums: Sums) -> float:
    return sums.n * sums.xy - sums.x * sums.y


@inlined
def _variances(sums: Sums) -> float:
    return (sums.n * sums.xx - sums.x * sums.x) * (sums.n * sums.yy - sums.y * sums.y)


@inlined
def moved_down(r: float, margin: float) -> float:
    """Skomoroch (2009): tanh(atanh(r) − z) = (r − tanh z) / (1 − r · tanh z), given tanh z."""
    return (r - margin) / (1 - r * margin)


@inlined
def correlation(sums: Sums) -> float:
    """Pearson's r if it is positive, else 0. A constant item has a covariance of exactly 0."""
    covariance, variances = _covariance(sums), _variances(sums)
    r = covariance / math.sqrt(variances) if variances > 0 else 0.0
    return min(r, 1.0) if r > 1e-12 else 0.0  # less is what rounding leaves of a true 0


@subroutine
def log_likelihood_ratio(n: float, a: float, b: float, everyone: float) -> float:
    """Dunning (1993): G² = 2 Σ observed · ln(observed / expected) over the four cells."""
    excess, not_a, not_b = n * everyone - a * b, everyone - a, everyone - b
    agreeing = _cell(n, excess, a * b) + _cell(not_a - b + n, excess, not_a * not_b)
    differing = _cell(a - n, -excess, a * not_b) + _cell(b - n, -excess, not_a * b)
    return 2 * (agreeing + differing)


@inlined
def _cell(observed: float, excess: float, margins: float) -> float:
    return observed * math.log1p(excess / margins) if observed > 0 else 0.0
