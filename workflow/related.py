"""Lists of related items, from play counts or from ratings, and what is made of them."""

from collections import Counter
from typing import Any

from mr.evaluation.table import summary_lines
from mr.related.measures import MEASURES
from mr.store import StorePath
from tasks.judging import EvaluateLists, describe_choice, judging_inputs
from tasks.parameters import Choice, Choices, Option
from tasks.related import KeptLists, RecommendedItems, TopRelated
from tasks.run import Run
from tasks.step import Step
from workflow.list_options import AUTO, SCALE_HELP, ListsWorkflow


class RelatedItems(ListsWorkflow):
    """From rows of user, item and optionally rating and time."""

    names = Option("", "a file of ids and their names")
    measure = Choice([*MEASURES, AUTO], "pearson", "how pairs are scored")

    file_options = (*ListsWorkflow.file_options, "names")
    result = "related_items"

    def pipeline(self, run: Run) -> list[Step]:
        maker = self.list_maker(run, self.ratings(run))
        tiers = self.tiers(maker, self.measure)
        return [TopRelated.of(run, **maker.ratings._asdict(), **tiers, **self.presentation(run))]

    def presentation(self, run: Run) -> dict[str, Any]:
        return {"names": run.sources["names"], "top": self.top, "result": self.result}

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        return {
            "users": f"{counters['users']:,}",
            "items": _with_lists(counters["items"], counters["covered"]),
            **describe_choice(self.context),
        }


class RelatedArtists(RelatedItems):
    """From rows of user, artist and play count."""

    scale = Choice(["none", "log"], "log", SCALE_HELP)
    result = "related_artists"

    def values_are_counts(self) -> bool:
        return True

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.samples import write_listening_sample

        return write_listening_sample(folder)


class RecommendItems(RelatedItems):
    """Each user's top unseen items, from the lists of the items that they have."""

    result = "recommended_items"

    def pipeline(self, run: Run) -> list[Step]:
        items, seen = ratings = self.ratings(run)
        maker = self.list_maker(run, ratings)
        inputs = self.tiers(maker, self.measure) | self.presentation(run)
        return [
            KeptLists.of(run, **maker.ratings._asdict(), **inputs | {"result": "lists"}),
            RecommendedItems.of(run, items=items, seen=seen, **inputs),
        ]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        return super().figures(counters) | {
            "users": _with_lists(counters["users"], counters["covered"]),
            "items": f"{counters['items']:,}",
        }


class EvaluateRelated(ListsWorkflow):
    """How well each measure's lists predict a held-out fifth of the rows."""

    measures = Choices([*MEASURES, AUTO], tuple(MEASURES), "the measures to judge")

    def pipeline(self, run: Run) -> list[Step]:
        training = self.hold_out().training(self.list_maker(run, self.ratings(run)), "test")
        entrants = {measure: self.tiers(training, measure) for measure in self.measures}
        inputs = judging_inputs(training, entrants)
        return [EvaluateLists.of(run, **inputs, result="related_evaluation")]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        return {
            "users": f"{counters['judged_users']:,} with rows on both sides of the split",
            **describe_choice(self.context),
            **summary_lines(self.context.last_steps[0].manifest()),
        }


def _with_lists(count: int, covered: int) -> str:
    return f"{count:,}, of which {covered:,} have a list ({covered / max(count, 1):.1%})"
