from types import SimpleNamespace
from xml.etree import ElementTree

from mr.evaluation.chart import bar_chart
from mr.evaluation.results import write_evaluation
from mr.evaluation.table import summary_lines
from mr.job import BlockJob
from mr.records import from_json, to_json
from mr.store import locate

ROWS = [
    ("tf_u", "P@5", 0.5),
    ("tf_u", "MAP", 0.0),
    ("popular", "P@5", 0.125),
    ("popular", "MAP", 0.0),
]


def test_rows_become_tsv_parquet_and_summary_in_their_own_order(space):
    job = BlockJob([])
    job.root = job.attempt = locate(str(space.out))
    part = from_json(to_json(write_evaluation(job, "judged", ROWS, "Title")))

    assert set(part.pieces) == {"judged.tsv", "judged.parquet", "judged.svg"}
    assert space.tsv(part.pieces["judged.tsv"].path)[2] == ["popular", "P@5", "0.125000"]
    assert space.parquet(part.pieces["judged.parquet"].path) == ROWS
    lines = summary_lines(SimpleNamespace(part=lambda kind: part))
    assert [[label.strip(), *line.split()] for label, line in lines.items()] == [
        ["measure", "P@5", "MAP"],
        ["tf_u", "0.5000", "0.0000"],
        ["popular", "0.1250", "0.0000"],
    ]


def test_bars_are_in_proportion_and_text_stays_text():
    chart = ElementTree.fromstring(bar_chart(ROWS, "<a> & b", "popular"))

    assert chart.find("{*}title").text == "<a> & b"
    widths = [float(bar.get("width")) for bar in chart.findall("{*}g/{*}rect")]
    assert widths == [160, 40, 0, 0]
