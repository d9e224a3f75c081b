"""Visitors who viewed this page also viewed: lists of pages, from a web server's logs."""

from collections import Counter

from mr.also_viewed.rules import ASSETS, CRAWLERS, PARAMETERS, ViewRules, describe_discards
from mr.store import StorePath
from tasks.also_viewed import page_lists, views_per_visitor
from tasks.parameters import Choice, Count
from tasks.related import MAX_PAIRS
from tasks.run import Run
from tasks.step import Step
from workflow.base import Workflow
from workflow.log_options import Duration, Pattern, Words


class AlsoViewed(Workflow):
    """From logs in the Common or Combined Log Format."""

    top = Count(25, "the length of a list")
    min_common = Count(2, "the visitors that two pages must have in common")
    methods = Words("GET", "the methods that count", "[A-Za-z-]+", "GET,POST")
    statuses = Words("2xx,304", "the statuses that count", r"\d(\d[\dx]|xx)", "200,3xx")
    assets = Words("usual", "extensions that are not pages", r"[\w.]+", "usual,pdf", or_none=True)
    crawlers = Pattern("usual", "a pattern for user agents to leave out, or none")
    url_pattern = Pattern("", "a pattern that pages must match, such as ^/products/")
    query = Choice(["clean", "keep", "drop"], "clean", "what becomes of query strings")
    drop_parameters = Words(
        "usual", "the parameters that clean removes", r"[^=&]+", "usual,sort,ab_*", or_none=True
    )
    keep_parameters = Words("none", "exceptions to those", r"[^=&]+", "sid,ref", or_none=True)
    session_gap = Duration(None, "count visits, which a longer pause ends, in place of visitors")
    max_visitor_pages = Count(None, "use only this many of a visitor's pages, by a repeatable draw")
    max_pairs = Count(MAX_PAIRS, "refuse logs that make more pairs", significant=False)

    def pipeline(self, run: Run) -> list[Step]:
        limits = self.max_visitor_pages, self.max_pairs
        postings = views_per_visitor(run, self.rules(), self.session_gap, *limits)
        return [page_lists(run, postings, self.min_common, self.top)]

    def rules(self) -> ViewRules:
        crawlers = [CRAWLERS if part == "usual" else part for part in self.crawlers.split("|")]
        return ViewRules(
            methods=_listed(self.methods.upper()),
            statuses=_listed(self.statuses),
            assets=[extension.lstrip(".") for extension in _listed(self.assets, ASSETS)],
            crawlers="" if self.crawlers == "none" else "|".join(crawlers),
            url_pattern=self.url_pattern,
            query=self.query,
            drop_parameters=_listed(self.drop_parameters, PARAMETERS),
            keep_parameters=_listed(self.keep_parameters),
        )

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        pages, covered = counters["items"], counters["covered"]
        return {
            "discarded": f"\n{'':13}".join(describe_discards(counters)) or "none",
            "views": f"{counters['views']:,}",
            "visits" if self.session_gap else "visitors": f"{counters['users']:,}",
            "pages": f"{pages:,}, of which {covered:,} have a list ({covered / max(pages, 1):.1%})",
        }

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.samples import write_log_sample

        return write_log_sample(folder)


def _listed(words: str, usual: tuple[str, ...] = ()) -> list[str]:
    given = set(words.split(",")) - {"none"}
    return sorted(given - {"usual"} | set(usual) if "usual" in given else given)
