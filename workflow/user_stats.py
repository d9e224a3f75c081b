"""How many items each user has, and their mean value."""

from collections import Counter
from typing import ClassVar

from mr.store import StorePath
from mr.tables.schemas import PLAYS, RATINGS
from tasks.parameters import Choice
from tasks.related import ParseRatings
from tasks.run import Run
from tasks.step import Step
from tasks.user_stats import user_stats
from workflow.base import TableWorkflow


class UserStats(TableWorkflow):
    """From rows of user, item, value and optionally time."""

    repeats = Choice(["latest", "sum"], "latest", "for a repeated user and item; sum suits plays")

    data_sets: ClassVar = {"lastfm-2k": {"source": "user_artists.dat"}}

    def pipeline(self, run: Run) -> list[Step]:
        rows = ParseRatings.of(
            run,
            source=run.sources["source"],
            schema=PLAYS if self.repeats == "sum" else RATINGS,
            read_options=self.read_options(),
        )
        return [user_stats(run, rows, self.repeats)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        facts = self.context.last_steps[0].manifest().part("percentiles").facts

        def spread(name: str) -> str:
            at = dict(zip(facts["percentile"], facts[name], strict=True))
            return f"{at[0]:,.10g} to {at[100]:,.10g}, median {at[50]:,.10g}"

        return {
            "users": f"{counters['users']:,}",
            "items each": spread("items"),
            "mean value": spread("mean_value"),
        }

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.samples import write_listening_sample

        return {"source": write_listening_sample(folder)["source"]}
