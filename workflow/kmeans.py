"""Points in k clusters, each round the mean of its points."""

from collections import Counter
from collections.abc import Iterable

from mr.kmeans.options import PointOptions
from mr.store import StorePath
from tasks.console import counted
from tasks.kmeans import USUAL_K, kmeans
from tasks.parameters import Amount, Count, Option
from tasks.run import Run
from tasks.step import Step
from workflow.base import TableWorkflow, Workflow

_SHOWN_COLUMNS = 8


class KMeans(Workflow):
    """From rows of coordinates, in any number of dimensions."""

    k = Count(None, f"how many clusters; {USUAL_K}, or as many as --start has")
    seed = Option("1", "any number or text; another gives another start")
    start = Option("", "a file of centres to start from, in place of k-means++")
    tolerance = Amount(0.0, "stop once no centre moves farther than this")
    max_iterations = Count(300, "stop after so many iterations at the latest")
    columns = Option("", "the coordinates, by name or number, such as x,y or 2-9")
    id = Option("", "a column to copy to the end of each row of the result")
    separator, decimal = TableWorkflow.separator, TableWorkflow.decimal

    file_options = ("source", "start")

    def pipeline(self, run: Run) -> list[Step]:
        options = PointOptions(self.separator, self.decimal, self.columns, self.id)
        return [kmeans(run, options, self.k, self.seed, self.tolerance, self.max_iterations)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        (clusters,) = self.context.last_steps
        parsed = [part.facts for part in clusters.upstream["points"].manifest().of_kind("points")]
        names, others = (_shown(facts[key] for facts in parsed) for key in ("names", "left_out"))
        shift = clusters.upstream["iterations"].manifest().part("centres").facts["shift"]
        found = clusters.manifest().part("clusters").facts
        ending = "until the centres stopped moving"
        if shift:
            limit = "--tolerance" if shift <= self.tolerance else "--max-iterations"
            ending = f"until {limit}; in the last, a centre still moved by {shift:.3g}"
        columns = f": {names}" * bool(names) + f"; left out: {others}" * bool(others)
        return {
            "dimensions": f"{parsed[0]['dimensions']:,}{columns}",
            "iterations": f"{counters['iterations']:,}, {ending}",
            "clusters": f"{found['smallest']:,} to {counted(found['largest'], 'point')} each",
            "inertia": f"{found['inertia']:,.10g}",
        }

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.samples import write_point_sample

        return write_point_sample(folder)


def _shown(lists: Iterable[list[str]]) -> str:
    names = list(dict.fromkeys(name for names in lists for name in names))
    shown = [name if name.isprintable() else repr(name) for name in names[:_SHOWN_COLUMNS]]
    return ", ".join(shown) + ", …" * (len(names) > _SHOWN_COLUMNS)
