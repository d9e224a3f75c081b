"""An evaluation's rows as a pandas table. Measures and metrics keep the order of the rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mr.records import Manifest

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[str, str, float]
COLUMNS = ("measure", "metric", "value")
BASELINE = "popular"  # the measure that gives everyone the most popular items


def as_table(rows: Sequence[Row]) -> pd.DataFrame:
    """A row for each measure and a column for each metric."""
    import pandas as pd

    long = pd.DataFrame(rows, columns=COLUMNS)
    wide = long.pivot(index="measure", columns="metric", values="value")
    return wide.loc[long["measure"].unique(), long["metric"].unique()]


def summary_lines(evaluation: Manifest) -> dict[str, str]:
    """The table of a step that called `write_evaluation`, as lines of the closing summary."""
    table = as_table(evaluation.part("result").facts["rows"])
    text = table.to_string(index=False, col_space=7, float_format="{:.4f}".format, na_rep="")
    labels = ["measure", *table.index]
    width = max(map(len, labels))
    return {label.ljust(width): line for label, line in zip(labels, text.split("\n"), strict=True)}
