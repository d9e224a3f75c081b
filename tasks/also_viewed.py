"""Also viewed: web logs are parsed into views, which then go the way of related items."""

import math
from typing import Any, ClassVar

from mr.also_viewed.rules import ViewRules, describe_discards
from mr.errors import HeldBackError, MissingInputError, RunError, UsageError
from mr.records import Manifest, Source
from tasks.parse import ParseTable
from tasks.related import CapUsers, ItemCounts, PairSimilarities, TopRelated, UserPostings
from tasks.run import Run
from tasks.step import Step


class ParseLogs(ParseTable):
    """The requests that count as views, in buckets of visitors."""

    job = "mr.also_viewed.parse:ParseLogsJob"

    def objection(self, manifest: Manifest) -> RunError | None:
        counters, objection = manifest.counters(), super().objection(manifest)
        if objection or counters["views"]:
            return objection
        discards = "; ".join(describe_discards(counters))
        return MissingInputError(f"No request in the logs counts as a view. Discarded: {discards}.")


class Sessions(Step):
    """The same views, with each visit in place of its visitor."""

    job = "mr.also_viewed.sessions:SessionsJob"


class VisitorViews(UserPostings):
    """Each visitor's pages. A published version does not keep whose they are."""

    keeps: ClassVar[Any] = tuple(name for name in UserPostings.keeps if name != "users")

    def objection(self, manifest: Manifest) -> RunError | None:
        if not super().objection(manifest):
            return None
        return UsageError(
            f"The visitors' pages make {manifest.counters()['pairs']:,} pairs, and --max-pairs "
            f"allows {self.max_pairs:,.0f}. Leave the crawler out with --crawlers, cap visitors "
            "with --max-visitor-pages, or raise --max-pairs."
        )


class CapVisitors(VisitorViews):
    """The same, with a repeatable draw of the pages of those who saw very many."""

    job = CapUsers.job


class PagePairs(PairSimilarities):
    """The common visitors of every two pages, and each page's most probable others."""


class TopPages(TopRelated):
    """Each page's list, with conditional probability and lift."""

    job = "mr.also_viewed.top_pages:TopPagesJob"

    def objection(self, manifest: Manifest) -> RunError | None:
        if not super().objection(manifest):
            return None
        least = self.upstream["candidates"].settings["min_common"]
        return HeldBackError(
            f"No two pages have enough common visitors ({least}) and a lift over 1, so nothing "
            f"was published. Try more logs{', or a lower --min-common' * (least > 1)}."
        )


def views_per_visitor(
    run: Run, rules: ViewRules, session_gap: int | None, most_pages: int | None, max_pairs: int
) -> VisitorViews:
    views: Step = ParseLogs.of(run, source=run.sources["source"], rules=rules)
    if session_gap:
        views = Sessions.of(run, views=views, gap=session_gap)
    pages = ItemCounts.of(run, rows=views, aliases=Source("aliases", []))
    postings = VisitorViews.of(run, rows=views, items=pages, repeats="latest", scale="none")
    if most_pages:
        postings.max_pairs = math.inf
        postings = CapVisitors.of(run, items=pages, postings=postings, most=most_pages)
    postings.max_pairs = max_pairs
    return postings


def page_lists(run: Run, postings: VisitorViews, min_common: int, top: int) -> TopPages:
    pages = postings.upstream["items"]
    candidates = PagePairs.of(
        run,
        items=pages,
        postings=postings,
        block=Source("block", []),
        allow=Source("allow", []),
        measure="probability",
        above_chance=True,
        min_common=min_common,
        shrink=0.0,
        top=top,
    )
    return TopPages.of(
        run,
        items=pages,
        postings=postings,
        candidates=candidates,
        names=Source("names", []),
        top=top,
        result="also_viewed",
    )
