"""Spellings that are one tag."""

import unicodedata

import numpy as np
import pyarrow.compute as pc

from mr.columns import Texts, take, texts_of, to_arrow, to_numpy


def folded(tags: Texts) -> Texts:
    """Without outer spaces, in Unicode's caseless form: Straße and STRASSE are one tag."""
    tags = pc.ascii_lower(pc.utf8_trim_whitespace(tags))
    beyond_ascii = ~to_numpy(pc.string_is_ascii(tags))
    if not beyond_ascii.any():
        return tags
    others = take(tags, np.flatnonzero(beyond_ascii)).to_pylist()
    return pc.replace_with_mask(tags, to_arrow(beyond_ascii), texts_of(map(_caseless, others)))


def _caseless(tag: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", tag).casefold())
