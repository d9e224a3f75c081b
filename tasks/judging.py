"""Judging related lists on held-out entries: to compare measures, and to choose one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mr.evaluation.table import BASELINE
from mr.related.measures import MEASURES, Method, method_for
from tasks.related import ListMaker, RoleStep
from tasks.run import Run
from tasks.step import Step

_TRIALS = [
    *(("ochiai", shrink, 0) for shrink in (5, 0, 25, 125)),
    *((measure, shrink, 0) for measure in ("cosine", "bm25") for shrink in (5, 25)),
    *((measure, 0, 0) for measure in ("jaccard", "llr", "probability", "pearson")),
    *(("ease", 0, ease_lambda) for ease_lambda in (20, 50, 100, 250, 1000)),
]


class TimeCutoff(RoleStep):
    """The time that a fifth of the entries come after."""

    job = "mr.related.thinning:TimeCutoffJob"


class HoldOut(RoleStep):
    """The postings without a fifth of their entries, and that fifth."""

    job = "mr.related.thinning:HoldOutJob"


class ChooseMeasure(RoleStep):
    """The trial whose lists best predict the held-out entries."""

    job = "mr.related.judging:ChooseMeasureJob"


class EvaluateLists(Step):
    """Each measure's figures, beside those of the most popular items."""

    job = "mr.related.judging:EvaluateListsJob"


@dataclass(frozen=True)
class Split:
    by_time: bool
    seed: int

    def training(self, maker: ListMaker, role: str) -> ListMaker:
        """A maker of lists from what is not held out."""
        inputs: dict[str, Any] = {"seed": 2 * self.seed + (role == "test")}
        ratings = maker.ratings._asdict()
        if self.by_time:
            inputs = {"cutoff": TimeCutoff.of(maker.run, **ratings).playing(role)}
        postings = HoldOut.of(maker.run, **ratings, **inputs).playing(role)
        return replace(maker, ratings=maker.ratings._replace(postings=postings), role=role)


def trials(min_common: int | None, shrink: float | None, ease_lambda: float | None) -> list[Method]:
    """What `--measure auto` tries. A setting that the user gave holds for all of them."""
    methods = [
        method_for(measure, min_common, own if shrink is None else shrink, ease_lambda or penalty)
        for measure, own, penalty in _TRIALS
    ]
    return list(dict.fromkeys(methods))


def choose(maker: ListMaker, methods: Sequence[Method], split: Split) -> Step:
    training = split.training(maker, "trial")
    entrants = {str(method): trial_tiers(training, method) for method in methods}
    inputs = judging_inputs(training, entrants)
    return ChooseMeasure.of(maker.run, **inputs, methods=[vars(method) for method in methods])


def trial_tiers(maker: ListMaker, method: Method | Step) -> dict[str, Step]:
    """A measure that is undefined on this data scores 0, and stops nothing."""
    may_fail = isinstance(method, Method) and MEASURES[method.measure].needs_variance
    return maker.tiers(method, **({"on_trial": True} if may_fail else {}))


def judging_inputs(maker: ListMaker, entrants: Mapping[str, Mapping[str, Step]]) -> dict[str, Any]:
    steps: dict[str, Step] = {}
    named = []
    for at, (name, tiers) in enumerate(entrants.items()):
        steps |= {f"{tier}_{at}": step for tier, step in tiers.items()}
        named.append([name, {tier: f"{tier}_{at}" for tier in tiers}])
    return {**maker.inputs(), **steps, "entrants": named}


def describe_choice(run: Run) -> dict[str, str]:
    """Lines of the closing summary: what `--measure auto` chose, and why."""
    for step in run.steps.values():
        if isinstance(step, ChooseMeasure):
            facts = step.manifest().part("choice").facts
            chosen, ndcg = str(Method(**facts["method"])), facts["ndcg"]
            rivals = [n for n in ndcg if n.split()[0] not in (chosen.split()[0], BASELINE)]
            rival = max(rivals, key=ndcg.get)
            why = (
                f"the best NDCG@10 of {len(ndcg) - 1} trials, {ndcg[chosen]:.4f} on a held-out "
                f"fifth ({facts['users']:,} users); {rival} had {ndcg[rival]:.4f} and the most "
                f"popular items {ndcg[BASELINE]:.4f}"
            )
            unjudged = "the first of the trials, as none predicted any held-out item"
            return {"auto chose": f"--measure {chosen}", "why": why if ndcg[chosen] else unjudged}
    return {}
