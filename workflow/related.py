"""Lists of related items, from play counts or from ratings."""

from collections import Counter
from typing import ClassVar

from mr.related.measures import MEASURES
from mr.store import StorePath
from mr.tables.schemas import PLAYS, RATINGS
from tasks.parameters import Amount, Choice, Count, Option
from tasks.related import ListSettings, ParseRatings, related_lists
from tasks.run import Run
from tasks.step import Step
from workflow.base import TableWorkflow

_SCALE_HELP = "log turns p plays into floor(ln p) + 1"


class RelatedItems(TableWorkflow):
    """From rows of user, item, rating and optionally time."""

    names = Option("", "a file of ids and their names")
    aliases = Option("", "a file of wrong ids and the right ones")
    block = Option("", "a file of ids that no list may hold")
    allow = Option("", "a file of the only ids that lists may hold")
    top = Count(25, "the length of a list")
    measure = Choice(MEASURES, "pearson", "how pairs are scored")
    min_common = Count(None, "the users that a pair must have in common; 20 for pearson")
    shrink = Amount(0.0, "s in the factor n / (n + s) for n common users")
    scale = Choice(["none", "log"], "none", _SCALE_HELP)

    file_options = ("source", "names", "aliases", "block", "allow")
    data_sets: ClassVar = {"lastfm-2k": {"source": "user_artists.dat", "names": "artists.dat"}}
    result = "related_items"

    def values_are_counts(self) -> bool:
        """Counts are summed and cannot be negative. Of repeated ratings, the latest wins."""
        return bool(self.scale == "log")

    def pipeline(self, run: Run) -> list[Step]:
        counts = self.values_are_counts()
        rows = ParseRatings.of(
            run,
            source=run.sources["source"],
            schema=PLAYS if counts else RATINGS,
            read_options=self.read_options(),
        )
        settings = ListSettings(
            repeats="sum" if counts else "latest",
            scale=self.scale,
            measure=self.measure,
            min_common=self.min_common,
            shrink=self.shrink,
            top=self.top,
        )
        return [related_lists(run, rows, settings, self.result)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        items, covered = counters["items"], counters["covered"]
        return {
            "users": f"{counters['users']:,}",
            "items": f"{items:,}, of which {covered:,} have a list ({covered / max(items, 1):.1%})",
        }


class RelatedArtists(RelatedItems):
    """From rows of user, artist and play count."""

    scale = Choice(["none", "log"], "log", _SCALE_HELP)
    result = "related_artists"

    def values_are_counts(self) -> bool:
        return True

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.samples import write_listening_sample

        return write_listening_sample(folder)
