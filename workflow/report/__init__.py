"""The report: what a folder of results holds, as one HTML file.

The modules here gather plain data. The scripts in assets/ draw it, and never as markup.
"""

from typing import Any

from mr.errors import UsageError
from mr.evaluation.table import COLUMNS
from mr.store import StorePath, locate
from tasks.published import Published
from workflow.lookups.lists import LIST_WORKFLOWS, Lists
from workflow.lookups.rows import all_rows
from workflow.report.changes import changed_figures, changed_lists
from workflow.report.charts import charts_of, tag_charts_of
from workflow.report.explorer import explorer_of
from workflow.report.limits import Limits
from workflow.report.page import page_of
from workflow.report.steps import steps_of
from workflow.report.user_lists import user_lists_of


def write_report(
    versions: list[Published], target: str | None, limits: Limits
) -> tuple[StorePath, list[str]]:
    """Where it is, and what it says that it leaves out."""
    if target and not target.lower().endswith((".html", ".htm")):  # never in place of a result
        raise UsageError(f"--to takes a file name that ends in .html, not {target!r}.")
    tabs = [_tab(published, limits) for published in versions]
    tabs.sort(key=lambda tab: ("explorer" not in tab, "userLists" not in tab))
    path = locate(target) if target else versions[0].places.out / "report.html"
    path.write_bytes(page_of(tabs).encode())
    sections = [tab[name] for tab in tabs for name in ("explorer", "userLists") if name in tab]
    return path, list(dict.fromkeys(note for each in sections for note in each["notes"]))


def _tab(published: Published, limits: Limits) -> dict[str, Any]:
    version, previous = published.version, published.previous()
    tab: dict[str, Any] = published.identity() | {
        "created": version.created,
        "counters": version.counters,
        "results": version.results,
        "rejects": version.rejects,
        "steps": steps_of(version),
        "replaces": version.previous,
        "changes": previous and changed_figures(previous, published),
    }
    if published.workflow in LIST_WORKFLOWS:
        lists = Lists(published)
        tab |= {"explorer": explorer_of(lists, limits), "charts": charts_of(lists)}
        if previous:
            tab["changes"]["lists"] = changed_lists(Lists(previous), lists, limits)
    if published.workflow == "TagRecommendations":
        tab["tagCharts"] = tag_charts_of(published)
    if user_lists := user_lists_of(published, limits):
        tab["userLists"] = user_lists
    for name in version.results:
        if name.endswith("_evaluation.parquet"):
            tab["evaluation"] = all_rows(published.result(name)).select(COLUMNS).to_pylist()
    return tab
