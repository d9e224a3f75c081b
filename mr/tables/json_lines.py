"""JSON Lines: an object on each line, whose keys are the header."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, take, text_scalar, texts_of, to_arrow
from mr.kernels.spans import number_spans
from mr.records import ReadOptions, Schema
from mr.tables.cells import matches, recoded, replace_where, trimmed
from mr.tables.decoding import as_utf8, decode
from mr.tables.fields import BLANK
from mr.tables.json_fields import MALFORMED, find_members
from mr.tables.layout import SAMPLE_ROWS, Block, Columns, Layout
from mr.tables.lines import Lines
from mr.tables.roles import UnclearColumnsError, find_roles
from mr.tables.texts import Text
from mr.tables.verdicts import Verdicts

FIRST_OBJECT = re.compile(rb'(?:#[^\r\n]*+|\s)*+(?P<array>\[\s*)?\{\s*"')
_STRING = r'^"([^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"$'
_WORD = r"^([-+.\deE]*|true|false|null)$"


def blocks(text: Text, schema: Schema, options: ReadOptions) -> Iterator[Block]:
    objects = []
    for line in text.first_lines(SAMPLE_ROWS):
        with suppress(ValueError, RecursionError):
            objects.append(json.loads(decode(line), parse_int=str, parse_float=str))
    objects = [found for found in objects if isinstance(found, dict)]
    start = FIRST_OBJECT.match(text.head, text.first_byte)
    if not objects or (start and start["array"]):
        raise text.fault("this is JSON, but not JSON Lines, which has one object to a line.", 1)
    header = list({key: None for found in objects for key in found})
    cells = ([found.get(key) for key in header] for found in objects)
    rows = [[cell if isinstance(cell, str) else "" for cell in row] for row in cells]
    try:
        fields = find_roles(header, rows, len(header), schema, options)
    except UnclearColumnsError as error:
        raise text.fault(str(error), 1) from None
    layout = Layout("json_lines", fields, header, sample=rows)
    for lines in text.chunks():
        yield Block(layout, lines, lines.size)


def split(chunks: list[Lines], layout: Layout, schema: Schema) -> Columns:
    lines = Lines.joined(chunks)
    keys = [layout.header[field] for field in layout.fields.values()]
    spellings = [
        {
            json.dumps(key, ensure_ascii=escaped).encode(errors="replace")
            for escaped in (True, False)
        }
        for key in keys
    ]
    fields = find_members(lines, spellings)
    verdicts = Verdicts.of(lines, fields.bounds)
    verdicts.skip(fields.widths == BLANK)
    verdicts.reject(fields.widths == MALFORMED, "it is not a JSON object")
    columns = {}
    for role, starts, stops in zip(layout.fields, fields.starts, fields.stops, strict=True):
        codes, raw = number_spans(lines.text, starts, stops)
        texts, faulty = _values(as_utf8(raw))
        if faulty.any():
            verdicts.reject(faulty[codes], f"the {role} is neither a string nor a number")
        columns[role] = recoded(codes, raw, trimmed(texts))
    return Columns(dict(columns), verdicts)


def _values(written: Texts) -> tuple[Texts, Array]:
    """Strings without quotes and escapes, numbers as written, and null as an empty text."""
    strings = matches(written, _STRING)
    texts = replace_where(written, strings, pc.utf8_slice_codeunits(written, 1, -1))
    if (escaped := strings & matches(written, r"\\")).any():
        listed = ",".join(take(written, np.flatnonzero(escaped)).to_pylist())
        plain = texts_of(json.loads(f"[{listed}]", strict=False))
        texts = pc.replace_with_mask(texts, to_arrow(escaped), plain)
    texts = replace_where(texts, matches(written, "^null$"), text_scalar(""))
    return texts, ~strings & ~matches(written, _WORD)
