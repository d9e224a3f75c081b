"""The tokeniser.

A token starts with a letter, a digit or an underscore, in any script, and runs on over those,
combining marks and joiners. An apostrophe with a token on both sides joins them.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, text_buffers
from mr.kernels.jit import inlined, kernel
from mr.kernels.spans import PADDING, number_spans

# PLAIN, CAPITAL and UNSTABLE start a token. Kinds are looked up when a script is first met.
_OTHER, _PLAIN, _CAPITAL, _UNSTABLE, _FOLLOWER, _APOSTROPHE, _UNKNOWN = range(7)
_KINDS = np.full(0x110000, _UNKNOWN, np.uint8)
_CURLY_APOSTROPHE, _SOFT_HYPHEN = "\N{RIGHT SINGLE QUOTATION MARK}", "\N{SOFT HYPHEN}"
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}" + _SOFT_HYPHEN
_JAMO = range(0x1100, 0x1200)  # letters that compose into Korean syllables


@dataclass
class Tokens:
    starts: Array  # where each token is in the text
    spellings: tuple[Array, Array, Array]  # a padded text, and each token's start and stop in it

    @cached_property
    def _numbered(self) -> tuple[Array, Texts]:
        return number_spans(*self.spellings)

    @property
    def codes(self) -> Array:
        return self._numbered[0]

    @property
    def words(self) -> Texts:
        """Distinct."""
        return self._numbered[1]


def tokenise(text: Array, size: int, *, lower: bool) -> Tokens:
    """text[:size] is valid UTF-8, and spare line feeds follow it."""
    if lower:
        text = text + (text - np.uint8(ord("A")) < 26).view(np.uint8) * np.uint8(32)
    inside, odd = np.zeros(size + 2, np.uint8), np.zeros(size, np.bool_)
    at, unknown = 0, 0
    while unknown >= 0:
        _look_up_kinds(unknown)
        at, unknown = _mark(text, at, size, _KINDS, lower, inside, odd)
    edges = np.flatnonzero(inside[1:] != inside[:-1])
    starts, stops = edges[0::2].astype(np.uint32), edges[1::2].astype(np.uint32)
    del inside, edges
    if not odd.any():
        return Tokens(starts, (text, starts, stops))

    # Tokens that may have another spelling are pointed at it, past the end of the text.
    rows = np.flatnonzero(np.logical_or.reduceat(odd, starts))
    codes, spellings = number_spans(text, starts[rows], stops[rows])
    offsets, letters = text_buffers(_normalised(spellings, lower))
    moved = starts.copy()
    moved[rows], stops[rows] = size + offsets[codes], size + offsets[codes + 1]
    text = np.concatenate([text[:size], letters, np.zeros(PADDING, np.uint8)])
    return Tokens(starts, (text, moved, stops))


def _normalised(words: Texts, lower: bool) -> Texts:
    words = pc.replace_substring(words, _CURLY_APOSTROPHE, "'")
    words = pc.utf8_normalize(pc.replace_substring(words, _SOFT_HYPHEN, ""), "NFC")
    return pc.utf8_normalize(pc.utf8_lower(words), "NFC") if lower else words


def _look_up_kinds(point: int) -> None:
    """Of the 256 code points around this one."""
    first = point & ~0xFF
    if (_KINDS[first : first + 256] == _UNKNOWN).any():
        _KINDS[first : first + 256] = [_kind_of(chr(first + step)) for step in range(256)]


def _kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] in "LN" or category == "Pc":
        if ord(character) in _JAMO or not unicodedata.is_normalized("NFC", character):
            return _UNSTABLE
        return _PLAIN if character.isascii() or character == character.lower() else _CAPITAL
    if category[0] == "M" or character in _JOINERS:
        return _FOLLOWER
    return _APOSTROPHE if character in ("'", _CURLY_APOSTROPHE) else _OTHER


@inlined
def _character(text: Array, at: int) -> tuple[int, int]:
    """The code point at this place, and its length in bytes."""
    lead = np.int64(text[at])
    if lead < 0x80:
        return int(lead), 1
    length = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> length)
    for step in range(1, length):
        point = point << 6 | text[at + step] & 0x3F
    return int(point), int(length)


@kernel
def _mark(
    text: Array, at: int, size: int, kinds: Array, lower: bool, inside: Array, odd: Array
) -> tuple[int, int]:
    """Set inside[i + 1] if byte i is in a token, and odd[i] if that token needs normalising.

    Returns early, with the place and the point, at a point of unknown kind.
    """
    while at < size:
        byte = text[np.uint64(at)]
        if byte < 0x80 and kinds[byte] <= _PLAIN:
            at += 1
            inside[np.uint64(at)] = kinds[byte]
            continue
        point, length = _character(text, at)
        kind = kinds[point]
        if kind == _APOSTROPHE:
            point, _ = _character(text, at + length)
        if kinds[point] == _UNKNOWN:
            return at, point
        within = _PLAIN <= kinds[point] <= _UNSTABLE or kind == _FOLLOWER
        if within and (kind < _FOLLOWER or inside[at]):
            for step in range(length):
                inside[at + 1 + step] = 1
            if length > 1 and (kind >= _UNSTABLE or (kind == _CAPITAL and lower)):
                odd[at] = True
        at += length
    return at, -1
