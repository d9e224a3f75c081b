"""The options of all workflows that build related lists, and the steps that they call for."""

import math
from dataclasses import replace
from typing import ClassVar

from mr.errors import UsageError
from mr.related.measures import EASE_LAMBDA, MEASURES, TAGS, method_for
from mr.tables.schemas import PLAYS, RATINGS, TIME
from tasks.judging import Split, choose, trial_tiers, trials
from tasks.parameters import Amount, Choice, Count, Option
from tasks.related import (
    MAX_PAIRS,
    CapUsers,
    ItemCounts,
    ListMaker,
    ParseRatings,
    Ratings,
    UserPostings,
)
from tasks.run import Run
from tasks.step import Step
from tasks.tag_fill import items_by_tag, tag_fill
from workflow.base import TableWorkflow

AUTO = "auto"
SCALE_HELP = "log turns p plays into floor(ln p) + 1"
_FILLS = [*(measure for measure in MEASURES if measure != "ease"), TAGS]


class ListsWorkflow(TableWorkflow):
    aliases = Option("", "a file of wrong ids and the right ones")
    block = Option("", "a file of ids that no list may hold")
    allow = Option("", "a file of the only ids that lists may hold")
    top = Count(25, "the length of a list")
    scale = Choice(["none", "log"], "none", SCALE_HELP)
    min_common = Count(None, "the users that a pair must have in common; 20 for pearson")
    shrink = Amount(None, "s in the factor n / (n + s) for n common users")
    ease_items = Count(5000, "how many of the most popular items ease covers")
    ease_lambda = Amount(None, f"the penalty on ease's weights (default {EASE_LAMBDA:g})")
    fill = Choice(_FILLS, "", "what lengthens short lists")
    tags = Option("", "a file of users, items and tags, for --fill tags")
    max_user_items = Count(None, "use only this many of a user's items, by a repeatable draw")
    max_pairs = Count(MAX_PAIRS, "refuse input that makes more pairs", significant=False)
    split = Choice(["random", "time"], "random", "which fifth is held out to judge lists")
    seed = Count(1, "of the random split")

    file_options: ClassVar[tuple[str, ...]] = ("source", "aliases", "block", "allow", "tags")
    data_sets: ClassVar = {"lastfm-2k": {"source": "user_artists.dat", "names": "artists.dat"}}

    def values_are_counts(self) -> bool:
        """Counts are summed and cannot be negative. Of repeated ratings, the latest wins."""
        return bool(self.scale == "log")

    def hold_out(self) -> Split:
        return Split(self.split == "time", self.seed)

    def ratings(self, run: Run) -> Ratings:
        counts, by_time = self.values_are_counts(), self.hold_out().by_time
        schema = PLAYS if counts else RATINGS
        if by_time and TIME not in schema.columns:
            schema = replace(schema, columns=[*schema.columns, TIME], spare_columns=0)
        rows = ParseRatings.of(
            run, source=run.sources["source"], schema=schema, read_options=self.read_options()
        )
        if (self.fill == TAGS) != bool(self.tags):
            raise UsageError("--fill tags and --tags FILE go together.")
        tagged = {"more_rows": items_by_tag(run)} if self.tags else {}
        items = ItemCounts.of(run, rows=rows, aliases=run.sources["aliases"], **tagged)
        postings = UserPostings.of(
            run,
            rows=rows,
            items=items,
            repeats="sum" if counts else "latest",
            scale=self.scale,
            keep_times=by_time,
        )
        postings.max_pairs = math.inf if self.max_user_items else self.max_pairs
        return Ratings(items, postings)

    def list_maker(self, run: Run, ratings: Ratings) -> ListMaker:
        if self.max_user_items:
            capped = CapUsers.of(run, **ratings._asdict(), most=self.max_user_items)
            capped.max_pairs, ratings = self.max_pairs, ratings._replace(postings=capped)
        return ListMaker(run, ratings, self.top, self.ease_items)

    def tiers(self, maker: ListMaker, measure: str) -> dict[str, Step]:
        """The steps whose candidates make up the lists."""
        if measure == AUTO:
            methods = trials(self.min_common, self.shrink, self.ease_lambda)
            tiers = maker.tiers(choose(maker, methods, self.hold_out()))
        else:
            method = method_for(measure, self.min_common, self.shrink or 0.0, self.ease_lambda)
            tiers = trial_tiers(maker, method) if maker.role else maker.tiers(method)
        if self.fill == TAGS:
            tiers["fill"] = tag_fill(maker)
        elif self.fill:
            filler = replace(maker, role=f"{maker.role} fill".strip())
            # A fill is for the items with little evidence, so it takes the least that will do.
            tiers["fill"] = trial_tiers(filler, method_for(self.fill, 1))["candidates"]
        return tiers
