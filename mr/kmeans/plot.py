"""Two-dimensional clusters as a self-contained SVG."""

import colorsys
import re
from html import escape

import numpy as np

from mr.columns import Array
from mr.kmeans.nearest import nearest_centres

PLOTTED_POINTS = 4000
_SIDE, _LEFT, _TOP, _RIGHT, _BOTTOM = 600, 90, 50, 50, 60  # pixels
_GOLDEN_TURN = 0.381966  # between hues, which keeps any number of them apart


def scatter_plot(points: Array, centres: Array, sizes: Array, names: list[str]) -> str:
    """`points` are a sample. Both axes have one scale, since distance is what makes a cluster."""
    both = np.concatenate([points, centres])
    middle = (both.min(axis=0) + both.max(axis=0)) / 2
    span = 1.1 * float(np.ptp(both, axis=0).max()) or 1.0

    def pixels(values: Array) -> Array:
        places: Array = _SIDE * (0.5 + (values - middle) / span * [1, -1])
        return places.round(1)

    title = f"{len(centres):,} clusters of {sizes.sum():,} points"
    if len(points) > PLOTTED_POINTS:
        title += f", of which {PLOTTED_POINTS:,} are shown"
    points = points[:PLOTTED_POINTS]
    x_name, y_name = (escape(re.sub("[\0-\x1f\ufffe\uffff]", " ", name)) for name in names)
    width, height = _LEFT + _SIDE + _RIGHT, _TOP + _SIDE + _BOTTOM
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        f'<g transform="translate({_LEFT} {_TOP})" text-anchor="middle">',
        f'<text x="{_SIDE / 2}" y="-20" font-size="15">{title}</text>',
        f'<rect width="{_SIDE}" height="{_SIDE}" fill="none" stroke="#999"/>',
        f'<text x="{_SIDE / 2}" y="{_SIDE + 45}">{x_name}</text>',
        f'<text transform="translate(-72 {_SIDE / 2}) rotate(-90)">{y_name}</text>',
    ]
    magnitude = int(np.floor(np.log10(span / 2)))
    step = next(s for s in np.array([0.5, 1, 2, 5]) * 10.0**magnitude if span / s <= 8)
    for ticks in (np.round(middle / step) + np.arange(-5, 6)[:, None]) * step + 0.0:
        x, y = pixels(ticks)
        if 0 <= x <= _SIDE:
            lines.append(f'<text x="{x}" y="{_SIDE + 18}">{ticks[0]:.12g}</text>')
        if 0 <= y <= _SIDE:
            lines.append(f'<text x="-6" y="{y + 4}" text-anchor="end">{ticks[1]:.12g}</text>')

    labels = nearest_centres(points, centres)[0]
    for cluster in range(len(centres)):
        red, green, blue = colorsys.hls_to_rgb(0.58 + cluster * _GOLDEN_TURN, 0.45, 0.7)
        lines.append(f'<g fill="rgb({red:.0%},{green:.0%},{blue:.0%})" fill-opacity="0.6">')
        own = pixels(points[labels == cluster])
        lines += [*(f'<circle cx="{x}" cy="{y}" r="2.5"/>' for x, y in own), "</g>"]
    for cluster, (x, y) in enumerate(pixels(centres)):
        lines += [
            f"<g><title>Cluster {cluster}: {sizes[cluster]:,} points</title>",
            f'<circle cx="{x}" cy="{y}" r="10" fill="white" stroke="black"/>',
            f'<text x="{x}" y="{y + 4}">{cluster}</text></g>',
        ]
    return "\n".join([*lines, "</g></svg>", ""])
