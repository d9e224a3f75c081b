"""Related items: parsing, then four MapReduces. Each option beyond them adds a step or two."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from mr.errors import HeldBackError, RunError, UsageError
from mr.records import Manifest
from mr.related.measures import MEASURES, Method
from tasks.parse import ParseTable
from tasks.run import Run
from tasks.step import Step

MAX_PAIRS = 10**13


class RoleStep(Step):
    """A step that one workflow may use several times."""

    role = ""

    @property
    def label(self) -> str:
        return f"{type(self).__name__} ({self.role})" if self.role else type(self).__name__

    def playing(self, role: str) -> Step:
        self.role = role
        return self


class ParseRatings(ParseTable):
    """(user, item, value, time) rows, in buckets of users."""


class ItemCounts(Step):
    """All items after aliases, numbered by how many rows they have."""

    job = "mr.related.item_counts:ItemCountsJob"
    keeps = ("items",)


class UserPostings(Step):
    """Each user's items, with repeats merged and values scaled."""

    job = "mr.related.user_postings:UserPostingsJob"
    keeps: ClassVar[tuple[str, ...]] = ("postings", "users", "tally")
    max_pairs: float = MAX_PAIRS

    def objection(self, manifest: Manifest) -> RunError | None:
        if (pairs := manifest.counters()["pairs"]) <= self.max_pairs:
            return None
        return UsageError(
            f"The users' items make {pairs:,} pairs, and --max-pairs allows {self.max_pairs:,.0f}. "
            "Cap the heaviest users with --max-user-items, or raise --max-pairs."
        )


class CapUsers(UserPostings):
    """The postings, with a repeatable draw of each heavy user's items."""

    job = "mr.related.thinning:CapUsersJob"


class PairSimilarities(RoleStep):
    """Every pair scored, and each item's best candidates from each tile."""

    job = "mr.related.pair_similarities:PairSimilaritiesJob"
    keeps: ClassVar[tuple[str, ...]] = ("barred",)


class CommonUsers(RoleStep):
    """How many users each pair of the most popular items has in common."""

    job = "mr.related.ease:CommonUsersJob"


class EaseWeights(RoleStep):
    """The best candidates of the most popular items, by EASE."""

    job = "mr.related.ease:EaseWeightsJob"


class TopRelated(Step):
    """Each item's list, with names."""

    job = "mr.related.top_related:TopRelatedJob"
    keeps = ("items.parquet", "lists.parquet")

    def objection(self, manifest: Manifest) -> RunError | None:
        if manifest.counters()["covered"] or self.context.accept:
            return None
        method = Method(**manifest.part("catalogue").facts["methods"]["candidates"])
        advice = "Try a lower --min-common, or another --measure."
        if method.min_common == MEASURES[method.measure].defined_from:
            advice = "It allows no lower --min-common; try more data or another --measure."
        return HeldBackError(
            f"No pair of items has enough common users ({method.min_common}) and a positive "
            f"{method.measure} score, so nothing was published. {advice}"
        )


class KeptLists(TopRelated):
    """Each item's list, which is not published, but kept to say what led to a recommendation."""

    job = "mr.related.top_related:KeptListsJob"


class RecommendedItems(Step):
    """Each user's top unseen items."""

    job = "mr.related.recommended_items:RecommendedItemsJob"


class Ratings(NamedTuple):
    items: Step
    postings: Step


@dataclass(frozen=True)
class ListMaker:
    """Makes the steps that find candidates. `role` tells several sets of them apart."""

    run: Run
    ratings: Ratings
    top: int
    ease_items: int
    role: str = ""

    def inputs(self) -> dict[str, Any]:
        lists = {option: self.run.sources[option] for option in ("block", "allow")}
        return {**self.ratings._asdict(), **lists, "top": self.top}

    def tiers(self, method: Method | Step, **more: Any) -> dict[str, Step]:
        """For a method, or for the one that a step will choose."""
        run, inputs = self.run, self.inputs()
        if isinstance(method, Step):
            choice = for_ease = for_pairs = {"choice": method}
            role = common_role = self.role and f"{self.role} auto"
        else:
            choice, for_ease, for_pairs = {}, vars(method), vars(method.for_pairs())
            role, common_role = self.role and f"{self.role} {method}", self.role
            if method.measure != "ease":
                pairs = PairSimilarities.of(run, **inputs, **for_pairs, **more)
                return {"candidates": pairs.playing(role)}
        common = CommonUsers.of(run, **self.ratings._asdict(), **choice, most=self.ease_items)
        inputs["common"] = common.playing(common_role)  # first, as it may refuse for lack of memory
        return {
            "weights": EaseWeights.of(run, **inputs, **for_ease).playing(role),
            "candidates": PairSimilarities.of(run, **inputs, **for_pairs).playing(role),
        }
