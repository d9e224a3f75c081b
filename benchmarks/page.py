"""The tables in docs/performance.md, and the chart that sums them up."""

import re
from pathlib import Path

from mr.evaluation.chart import bar_chart

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
_CHARTED = (
    *("related", "shapes", "spellings", "tags"),
    *("also_viewed", "user_stats", "kmeans", "text", "graphs"),
)
_PEER = "The fastest peer"


def _between_marks(name: str) -> re.Pattern[str]:
    return re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)


def write_table(name: str, table: str) -> None:
    page, found = _between_marks(name).subn(lambda _: table, PAGE.read_text())
    if not found:
        raise SystemExit(f"{PAGE} has no <!-- {name} --> and <!-- /{name} --> to write between.")
    PAGE.write_text(page)


def write_chart() -> None:
    """Every row with a speed-up, but for those that only vary the row above."""
    speed_ups, page = {_PEER: 1.0}, PAGE.read_text()
    for suite in _CHARTED:
        [table] = _between_marks(suite).findall(page)
        for case, ratio in re.findall(r"^\| (?!The same)(.*?) \|.*\| ([\d.]+)× \|$", table, re.M):
            speed_ups[f"{suite.replace('_', ' ')}: {case}"] = float(ratio)
    rows = [(case, "Speed-up", ratio) for case, ratio in speed_ups.items()]
    chart = bar_chart(rows, "alsoliked beside the fastest peer, file to file", _PEER, "{:.2f}×")
    PAGE.with_name("speed.svg").write_text(chart)
