"""Points from lines of text."""

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, text_scalar, to_numpy
from mr.kernels.spans import copy_spans
from mr.kmeans.columns import Points, reject_faulty
from mr.kmeans.coordinates import read_plain_decimals
from mr.kmeans.layout import PointLayout
from mr.tables.cells import clean, matches
from mr.tables.decoding import decode
from mr.tables.fields import ANY_LINES, BLANK, NO_LINES, find_fields
from mr.tables.lines import Lines
from mr.tables.numbers import read_numbers
from mr.tables.verdicts import Verdicts

_SPREADSHEET_ERROR = r"^#(N/A|[A-Z/0]+[!?])"
_TOTAL = r'(?i)^"?(grand |sub-?)?totals?:?"?$'
_TOTAL_INITIALS = np.isin(np.arange(256), list(b'"GSTgst'))


def read_points(lines: Lines, layout: PointLayout) -> Points:
    lines = lines.decoded()
    columns, text, wanted = layout.columns, lines.text, layout.columns.wanted()
    scanned = list(dict.fromkeys([*wanted, 0]))
    fields = find_fields(lines, layout.separator, ANY_LINES if layout.quoted else NO_LINES, scanned)

    def cells_of(column: int, records: Array) -> Texts:
        at = scanned.index(column)
        return copy_spans(text, fields.starts[at][records], fields.stops[at][records])

    def is_remark(records: Array) -> Array:
        """A comment, or the header again where files were joined."""
        texts = copy_spans(text, fields.bounds[records], fields.bounds[records + 1])
        header = decode(layout.above[-1]).strip("\r\n ") if layout.above else ""
        repeats = to_numpy(pc.equal(pc.utf8_trim(texts, "\r\n \ufeff"), text_scalar(header)))
        remarks: Array = repeats | (matches(texts, "^#") & ~matches(texts, _SPREADSHEET_ERROR))
        return remarks

    verdicts = Verdicts.of(lines, fields.bounds, joined=layout.quoted)
    verdicts.skip(fields.widths == BLANK)
    verdicts.excuse(is_remark)
    verdicts.reject(fields.widths <= max(wanted), f"too few fields: expected {columns.width}")
    verdicts.reject(fields.widths > columns.width, f"too many fields: expected {columns.width}")
    if 0 not in columns.coordinates:
        totals = _TOTAL_INITIALS[text[fields.bounds[:-1]]]
        totals[totals] = matches(cells_of(0, np.flatnonzero(totals)), _TOTAL)
        verdicts.reject(totals, "this is a total of other rows, and not a point")

    dimensions = len(columns.coordinates)
    starts, stops = fields.starts[:dimensions], fields.stops[:dimensions]
    continental = layout.separator == ";"  # where 1.500 may be fifteen hundred
    point = layout.decimal or ("\n" if continental else ".")
    values = read_plain_decimals(text, starts, stops, verdicts.good(), point)
    records, axes = np.divmod(np.flatnonzero(np.isnan(values)), dimensions)
    others = clean(copy_spans(text, starts[axes, records], stops[axes, records]), quoted=True)
    cells = read_numbers(others, layout.decimal, continental=continental)
    values[records, axes] = cells.values
    reject_faulty(verdicts, cells, records)

    good = verdicts.good()
    ids = None if columns.id is None else clean(cells_of(columns.id, good), layout.quoted)
    return Points(values if good.all() else values[good], ids, columns, verdicts)
