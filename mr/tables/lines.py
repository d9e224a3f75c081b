"""A chunk of whole lines, and where it is from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, offsets_of, text_buffers, texts_from_buffers
from mr.errors import InputError
from mr.kernels.jit import kernel
from mr.kernels.spans import PADDING
from mr.records import SourceFile
from mr.tables.decoding import as_utf8

LF, CR = b"\n\r"
_SPARE = b"\n" * (PADDING + 1)


@dataclass(frozen=True)
class Origin:
    """Where a chunk is from. Within a file, chunks are in the order of their places."""

    file: SourceFile
    member: str
    place: tuple[int, int, int]  # the span's first byte, the member's number, the chunk's
    facts: dict[str, Any] = field(default_factory=dict)  # for the driver's report

    def fault(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.file, self.member, cause, line)


@dataclass(frozen=True)
class Lines:
    """text[:size] is whole lines, and at least nine spare line feeds follow it.

    A line ends with LF, CRLF or CR. Small files are joined: each then ends with a line end.
    """

    text: Array
    size: int
    origins: list[Origin]
    ends: list[int]  # where each origin's bytes end

    @classmethod
    def of(cls, data: bytearray, start: int, stop: int, origin: Origin) -> Lines:
        data[stop : stop + len(_SPARE)] = _SPARE
        return cls(np.frombuffer(data, np.uint8)[start:], stop - start, [origin], [stop - start])

    @classmethod
    def joined(cls, chunks: Sequence[Lines]) -> Lines:
        if len(chunks) == 1:
            return chunks[0]
        sizes = [c.size + (c.size > 0 and int(c.text[c.size - 1]) != LF) for c in chunks]
        texts = [chunk.text[:size] for chunk, size in zip(chunks, sizes, strict=True)]
        text = np.concatenate([*texts, np.frombuffer(_SPARE, np.uint8)])
        ends = offsets_of(np.array(sizes))[1:].tolist()
        return cls(text, ends[-1], [origin for c in chunks for origin in c.origins], ends)

    def decoded(self) -> Lines:
        """These lines of one origin, as valid UTF-8."""
        if self.text[: self.size].max(initial=0) < 0x80:
            return self
        raw = texts_from_buffers(self.bounds, self.text)
        if (texts := as_utf8(raw)) is raw:
            return self
        (origin,), data = self.origins, bytearray(text_buffers(texts)[1].data)
        return Lines.of(data, 0, len(data), origin)

    def holds(self, character: str) -> bool:
        return bool((self.text[: self.size] == ord(character)).any())

    @cached_property
    def bounds(self) -> Array:
        """Line i, with its line end, is text[bounds[i] : bounds[i + 1]]."""
        bounds = np.empty(count_line_ends(self.text[: self.size]) + 2, np.uint32)
        return bounds[: _find_bounds(self.text, self.size, bounds) + 1]

    def texts(self) -> Texts:
        """Each line, without its line end."""
        return pc.ascii_rtrim(texts_from_buffers(self.bounds, self.text), "\r\n")


@kernel
def count_line_ends(text: Array) -> int:
    """A CRLF counts twice."""
    count = 0
    for at in range(len(text)):
        count += (text[at] == LF) | (text[at] == CR)
    return count


@kernel
def _find_bounds(text: Array, size: int, bounds: Array) -> int:
    count = bounds[0] = 0
    for at in range(max(size - 1, 0)):
        bounds[np.uint64(count + 1)] = at + 1  # stays only at a line's end, which spares a branch
        count += (text[at] == LF) | ((text[at] == CR) & (text[at + 1] != LF))
    count += size > 0
    bounds[count] = size
    return count
