"""Items for each user of a tagging site, and how well each measure finds them."""

from collections import Counter
from typing import ClassVar

from mr.evaluation.table import summary_lines
from mr.store import StorePath
from mr.tags.measures import FOLDS, MEASURES, Bm25
from tasks.parameters import Amount, Choices, Count, Option
from tasks.run import Run
from tasks.step import Step
from tasks.tag_evaluation import tag_metrics
from tasks.tags import Tagging, read_tagging, tag_lists
from workflow.base import TableWorkflow

_DATA_SETS = {
    "delicious-2k": {
        "source": "user_taggedbookmarks.dat",
        "names": "bookmarks.dat",
        "tag_names": "tags.dat",
    },
    "lastfm-2k": {
        "source": "user_taggedartists.dat",
        "names": "artists.dat",
        "tag_names": "tags.dat",
    },
}


class _UpTo(Amount):
    def __init__(self, limit: int, default: float, description: str) -> None:
        self.limit, self.expected = limit, f"a number from 0 to {limit:,}"
        super().__init__(default, description)

    def convert(self, text: str) -> float:
        if super().convert(text) > self.limit:
            raise ValueError
        return float(text)


class TagWorkflow(TableWorkflow):
    """From rows of user, item and tag."""

    measures = Choices(MEASURES, tuple(MEASURES), "some of these, with commas between them")
    bm25_k1 = _UpTo(1_000_000, Bm25.k1, "how long more uses of a tag keep adding to its weight")
    bm25_b = _UpTo(1, Bm25.b, "how much a large profile's weights are lowered")
    tag_column = Option("", "the column's name in the header, or its number from 1")

    def tagging(self, run: Run) -> Tagging:
        return read_tagging(run, run.sources["source"], self.read_options())

    def chosen(self) -> list[str]:
        return [measure for measure in MEASURES if measure in self.measures]

    def bm25(self) -> Bm25:
        return Bm25(self.bm25_k1, self.bm25_b)

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.tag_sample import write_tagging_sample

        files = write_tagging_sample(folder)
        return {option: files[option] for option in self.file_options if option in files}


class TagRecommendations(TagWorkflow):
    """Each user's best items among those that they have not tagged, under each measure."""

    names = Option("", "a file of item ids and their names")
    tag_names = Option("", "a file of tag ids and their names")
    top = Count(25, "the length of a list")

    file_options = ("source", "names", "tag_names")
    data_sets: ClassVar = _DATA_SETS

    def pipeline(self, run: Run) -> list[Step]:
        return [tag_lists(run, self.tagging(run), self.chosen(), self.top, self.bm25())]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        return {
            "users": f"{counters['users']:,}, of which {counters['covered']:,} have a list",
            "items": f"{counters['items']:,}",
            "tags": f"{counters['tags']:,}, in {counters['assignments']:,} distinct assignments",
        }


class EvaluateTags(TagWorkflow):
    """How well each measure ranks the items that are held out, in five folds."""

    seed = Count(1, "decides which items fall into which fold")

    data_sets: ClassVar = {name: {"source": files["source"]} for name, files in _DATA_SETS.items()}

    def pipeline(self, run: Run) -> list[Step]:
        return [tag_metrics(run, self.tagging(run), self.chosen(), self.bm25(), self.seed)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        judged = f"{counters['users']:,}, with {counters['rankings']:,} rankings in {FOLDS} folds"
        return {"users": judged, **summary_lines(self.context.last_steps[0].manifest())}
