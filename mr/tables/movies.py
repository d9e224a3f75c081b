"""The Netflix Prize layout: a line `33:` names a movie, and `customer,rating,date` lines follow."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from mr.kernels.spans import number_spans
from mr.records import ReadOptions, Schema
from mr.tables.cells import matches, recoded, trimmed
from mr.tables.cuts import MovieCuts
from mr.tables.decoding import as_utf8
from mr.tables.fields import BLANK, HASH, NO_LINES, find_fields
from mr.tables.layout import Block, Columns, Layout
from mr.tables.lines import Lines
from mr.tables.roles import NO_COLUMN
from mr.tables.texts import Text
from mr.tables.verdicts import Verdicts

FIRST_MOVIE = re.compile(rb"(?:#[^\r\n]*+|\s)*+\d{1,18}: *(?:[\r\n]|\Z)")
_FIELDS = {"user": 0, "value": 1, "time": 2, "item": 3}
_HEADER = ["customer", "rating", "date", "movie"]
_COLON = ord(":")


def blocks(text: Text, schema: Schema, options: ReadOptions) -> Iterator[Block]:
    roles = [column.role for column in schema.columns]
    if not {"user", "item"} <= set(roles) <= _FIELDS.keys():
        raise text.fault(f"these are Netflix ratings, and rows of {', '.join(roles)} are needed.")
    unwanted = [role for role in ("value", "time") if options.columns.get(role) == NO_COLUMN]
    fields = {role: _FIELDS[role] for role in roles if role not in unwanted}
    layout = Layout("movies", fields, _HEADER, 3, ",")
    for lines in text.chunks(MovieCuts()):
        yield Block(layout, lines, lines.size)


def split(chunks: list[Lines], layout: Layout, schema: Schema) -> Columns:
    lines = Lines.joined(chunks)
    fields = find_fields(lines, ",", NO_LINES, [0, 1, 2])
    alone = np.flatnonzero(fields.widths == 1)
    alone = alone[lines.text[fields.bounds[alone]] != HASH]
    movies = alone[lines.text[fields.stops[0, alone] - 1] == _COLON]
    codes, raw = number_spans(lines.text, fields.starts[0, movies], fields.stops[0, movies])
    ids = pc.utf8_slice_codeunits(as_utf8(raw), 0, -1)
    # Only blank lines and comments stand before a chunk's first movie.
    sizes = np.diff(np.r_[0, movies[1:], len(fields.widths)])
    columns = {"item": (np.repeat(codes, sizes) if len(movies) else codes, ids)}
    for role, field in layout.fields.items():
        if role != "item":
            codes, raw = number_spans(lines.text, fields.starts[field], fields.stops[field])
            columns[role] = recoded(codes, raw, trimmed(as_utf8(raw)))

    verdicts = Verdicts.of(lines, fields.bounds)
    unread = fields.widths == BLANK
    unread[movies] = True
    verdicts.skip(unread)
    verdicts.excuse(lambda records: lines.text[fields.bounds[records]] == HASH)
    verdicts.reject(fields.widths < 2, "too few fields: expected 2")
    verdicts.reject(fields.widths > 3, "too many fields: expected 3")
    if not (numbered := matches(ids, r"^\d+$")).all():
        verdicts.reject(~numbered[columns["item"][0]], "the movie above it is not a number")
    return Columns(dict(columns), verdicts)
