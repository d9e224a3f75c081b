"""Cross-validation of the tag measures. Each fold builds its profiles from training rows alone."""

from collections.abc import Sequence
from typing import Any

from mr.tags.measures import FOLDS, MEASURES, Bm25
from tasks.run import Run
from tasks.step import Step
from tasks.tags import PerFold, Tagging, profile_inputs


class TrainingAssignments(PerFold):
    """The assignments without one fifth of each user's items."""

    job = "mr.tags.folds:TrainingAssignmentsJob"


class HeldOutRanks(PerFold):
    """Where each measure ranks the held-out items."""

    job = "mr.tags.judging:HeldOutRanksJob"


class TagMetrics(Step):
    """The means over all users and folds, as a table and a chart."""

    job = "mr.tags.judging:TagMetricsJob"


def tag_metrics(run: Run, tagging: Tagging, measures: Sequence[str], bm25: Bm25, seed: int) -> Step:
    folds = {}
    for fold in range(FOLDS):
        left = TrainingAssignments.of(
            run, assignments=tagging.assignments, items=tagging.items, fold=fold, seed=seed
        )
        inputs: dict[str, Any] = {}
        for measure in measures:
            for side, scaling in MEASURES[measure]._asdict().items():
                steps = profile_inputs(run, tagging._replace(assignments=left), side, scaling)
                inputs |= {f"{side}_{name}": step for name, step in steps.items()}
        folds[f"fold{fold}"] = HeldOutRanks.of(
            run, assignments=left, measures=list(measures), bm25=bm25, **inputs
        )
    return TagMetrics.of(run, measures=list(measures), **folds)
