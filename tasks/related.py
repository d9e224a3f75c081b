"""Related items: parsing, then four MapReduces."""

from dataclasses import dataclass

from mr.errors import HeldBackError, RunError
from mr.records import Manifest
from mr.related.measures import MEASURES
from tasks.parse import ParseTable
from tasks.run import Run
from tasks.step import Step


class ParseRatings(ParseTable):
    """(user, item, value, time) rows, in buckets of users."""


class ItemCounts(Step):
    """All items after aliases, numbered by how many rows they have."""

    job = "mr.related.item_counts:ItemCountsJob"
    keeps = ("items",)


class UserPostings(Step):
    """Each user's items, with repeats merged and values scaled."""

    job = "mr.related.user_postings:UserPostingsJob"
    keeps = ("postings", "users", "tally")


class PairSimilarities(Step):
    """Every pair scored, and each item's best candidates from each tile."""

    job = "mr.related.pair_similarities:PairSimilaritiesJob"

    def objection(self, manifest: Manifest) -> RunError | None:
        if manifest.counters()["candidates"] or self.context.accept:
            return None
        measure, least = self.settings["measure"], self.settings["min_common"]
        advice = "Try a lower --min-common, or another --measure."
        if least == MEASURES[measure].defined_from:
            advice = f"{measure} allows no lower --min-common; try more data or another --measure."
        return HeldBackError(
            f"No pair of items has enough common users ({least}) and a positive score, so "
            f"nothing was published. {advice}"
        )


class TopRelated(Step):
    """Each item's list, with names."""

    job = "mr.related.top_related:TopRelatedJob"
    keeps = ("items.parquet",)


@dataclass(frozen=True)
class ListSettings:
    repeats: str
    scale: str
    measure: str
    min_common: int | None
    shrink: float
    top: int


def related_lists(run: Run, rows: Step, settings: ListSettings, result: str) -> TopRelated:
    measure = MEASURES[settings.measure]
    items = ItemCounts.of(run, rows=rows, aliases=run.sources["aliases"])
    postings = UserPostings.of(
        run, rows=rows, items=items, repeats=settings.repeats, scale=settings.scale
    )
    candidates = PairSimilarities.of(
        run,
        items=items,
        postings=postings,
        block=run.sources["block"],
        allow=run.sources["allow"],
        measure=settings.measure,
        min_common=max(settings.min_common or measure.min_common, measure.defined_from),
        shrink=settings.shrink,
        top=settings.top,
    )
    return TopRelated.of(
        run,
        items=items,
        postings=postings,
        candidates=candidates,
        names=run.sources["names"],
        top=settings.top,
        result=result,
    )
