"""Turning bytes into UTF-8. Which encoding they have is left to libraries."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Texts, encode, take, texts_of, to_arrow, to_numpy


def decode(line: bytes | bytearray) -> str:
    """One line or cell at a time, so that it reads the same wherever its file is cut."""
    if line.isascii():
        return line.decode()
    from bs4.dammit import UnicodeDammit

    return str(UnicodeDammit(bytes(line), ["utf-8", "windows-1252", "latin-1"]).unicode_markup)


def as_utf8(texts: Texts) -> Texts:
    """`decode` for a column of raw bytes. A column that needs nothing is returned itself."""
    try:
        texts.validate(full=True)
    except pa.ArrowInvalid:
        raw = texts.view(pa.large_binary())
        beyond_ascii = to_numpy(pc.match_substring_regex(raw, r"[\x80-\xff]"))
        codes, distinct = encode(take(raw, np.flatnonzero(beyond_ascii)))
        decoded = take(texts_of(map(decode, distinct.to_pylist())), codes)
        return pc.replace_with_mask(texts, to_arrow(beyond_ascii), decoded)
    return texts


def stream_encoding(head: bytes | bytearray) -> str | None:
    """The encoding of a file that must be decoded from its start; None if `decode` will do."""
    encoding = json.detect_encoding(head)
    return None if encoding.startswith("utf-8") else encoding
