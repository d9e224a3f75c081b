"""An evaluation as a self-contained SVG: a panel for each metric, with a bar for each measure."""

from collections.abc import Iterator, Sequence
from html import escape

from mr.evaluation.table import Row

_PANELS_ACROSS = 3
_MARGIN, _TITLE, _LINE, _BAR, _FIGURE, _LETTER = 16, 36, 22, 160, 72, 8  # pixels
_BEST, _OTHER, _BASELINE = "#0b5394", "#7fb2dd", "#a6a6a6"


def bar_chart(rows: Sequence[Row], title: str, baseline: str, figure: str = "{:.4f}") -> str:
    """Bars start at zero, and each panel has a scale of its own."""
    measures = list(dict.fromkeys(measure for measure, _, _ in rows))
    metrics = list(dict.fromkeys(metric for _, metric, _ in rows))
    labels = _LETTER * max(map(len, measures))
    panel_width, panel_height = labels + _BAR + _FIGURE, _LINE * (len(measures) + 2)
    width = 2 * _MARGIN + max(panel_width * min(len(metrics), _PANELS_ACROSS), _LETTER * len(title))
    height = _MARGIN + _TITLE + panel_height * -(-len(metrics) // _PANELS_ACROSS)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="13">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_MARGIN}" y="{_MARGIN + 12}" font-size="15">{escape(title)}</text>',
    ]
    for at, metric in enumerate(metrics):
        down, across = divmod(at, _PANELS_ACROSS)
        x, y = _MARGIN + across * panel_width + labels, _MARGIN + _TITLE + down * panel_height
        values = {measure: value for measure, named, value in rows if named == metric}
        lines += [
            f'<g transform="translate({x} {y})">',
            f'<text y="12" font-weight="bold">{escape(metric)}</text>',
            *_bars(values, baseline, figure),
            "</g>",
        ]
    return "\n".join([*lines, "</svg>", ""])


def _bars(values: dict[str, float], baseline: str, figure: str) -> Iterator[str]:
    highest = max(values.values())
    for line, (measure, value) in enumerate(values.items(), 1):
        y, length = line * _LINE, _BAR * value / highest if value > 0 else 0
        colour = _BASELINE if measure == baseline else _BEST if value == highest else _OTHER
        yield f'<text x="-6" y="{y + 12}" text-anchor="end">{escape(measure)}</text>'
        yield f'<rect y="{y}" width="{length:.1f}" height="16" fill="{colour}"/>'
        yield f'<text x="{length + 5:.1f}" y="{y + 12}">{figure.format(value)}</text>'
