"""Chunks of whole lines from any source file, whatever its packing and encoding."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import IO, Any

import numpy as np
import pyarrow.compute as pc
import xxhash

from mr.columns import Array, Texts, offsets_of, text_buffers, texts_from_buffers
from mr.errors import InputError
from mr.kernels.jit import kernel
from mr.kernels.spans import PADDING
from mr.records import SourceFile, Span
from mr.store import locate
from mr.tables import unpacking
from mr.tables.cuts import LONGEST_LINE, Cuts
from mr.tables.decoding import as_utf8, stream_encoding

LF, CR = b"\n\r"
_SPARE = b"\n" * (PADDING + 1)
_HEAD_BYTES = 1 << 16
_ANY_LINE = Cuts()


@dataclass(frozen=True)
class Origin:
    """Where a chunk is from. Within a file, chunks are in the order of their places."""

    file: SourceFile
    member: str
    place: tuple[int, int, int]  # the span's first byte, the member's number, the chunk's
    facts: dict[str, Any] = field(default_factory=dict)  # for the driver's report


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
        if text[at] == LF or (text[at] == CR and text[at + 1] != LF):
            count += 1
            bounds[count] = at + 1
    count += size > 0
    bounds[count] = size
    return count


class Text:
    """A file, or a member of an archive, as far as it falls to one span.

    A plain file is shared out by byte ranges. All others fall to the span that starts at 0.
    """

    def __init__(self, span: Span, origin: Origin, head: bytearray, ended: bool) -> None:
        self.span, self.origin, self.head, self.ended = span, origin, head, ended
        self.parquet: IO[bytes] | None = None
        self._read: Callable[[int], bytes | bytearray] | None = None  # what follows the head

    def fault(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.origin.file, self.origin.member, cause, line)

    def require_text(self) -> None:
        if b"\0" in self.head[:1024]:
            raise self.fault("this is not text with one row to a line.", 1)

    def first_lines(self, most: int) -> list[bytearray]:
        """Whole lines from the top, with their line ends and without a byte-order mark."""
        top = self.head[self.first_byte : most * 64]
        lines = top.splitlines(keepends=True)
        if len(lines) <= most and len(self.head) > most * 64:
            lines = self.head[self.first_byte :].splitlines(keepends=True)
        if len(lines) <= most and not self.ended:
            if len(lines) == 1:
                raise self._too_long(_ANY_LINE, 0)
            lines.pop()
        return lines[:most]

    @property
    def first_byte(self) -> int:
        return len(codecs.BOM_UTF8) if self.head.startswith(codecs.BOM_UTF8) else 0

    def chunks(self, cuts: Cuts = _ANY_LINE, skipped: int = 0, **facts: Any) -> Iterator[Lines]:
        """The lines past the first `skipped` bytes, not yet decoded. `facts` go to the driver."""
        first, origin = self.first_byte + skipped, replace(self.origin, facts=facts)
        if self._read:
            yield from self._stream(cuts, first, origin)
        elif max(self.span.start, first) < self.span.stop:
            yield self._range(cuts, first, origin)

    def _range(self, cuts: Cuts, first: int, origin: Origin) -> Lines:
        """The records that begin within the span."""
        start, stop, file = max(self.span.start, first), self.span.stop, self.span.file
        self._position = max(start - cuts.context, first)
        self._data, self._ended = bytearray(), False
        if self.ended:
            self._data, self._ended = self.head[self._position :], True
        self._read = lambda count: _bytes_of(file, self._position + len(self._data), count)
        end = self._cut(cuts, stop - self._position)
        begin = self._cut(cuts, start - self._position) if start > first else 0
        return self._taken(cuts, min(begin, end), end, origin)

    def _stream(self, cuts: Cuts, first: int, origin: Origin) -> Iterator[Lines]:
        self._position, self._data, self._ended = first, self.head[first:], self.ended
        digest, number = xxhash.xxh3_128(bytes(self.head[:first])), 0
        while True:
            end = self._cut(cuts, self.span.chunk_bytes)
            rest = self._data[end:]
            digest.update(memoryview(self._data)[:end])
            last = self._ended and not rest
            facts = origin.facts | ({"content": digest.hexdigest()} if last else {})
            place = (*origin.place[:2], number)
            yield self._taken(cuts, 0, end, replace(origin, place=place, facts=facts))
            if last:
                return
            self._position, self._data, number = self._position + end, rest, number + 1

    def _cut(self, cuts: Cuts, at: int) -> int:
        """Read on until the first cut from `at` on shows."""
        assert self._read
        margin = 1 << 12
        while True:
            if not self._ended and (wanted := at + margin - len(self._data)) > 0:
                more = self._read(wanted)
                self._ended = len(more) < wanted
                if self._data or isinstance(more, bytes):
                    self._data += more
                else:
                    self._data = more
            if (cut := cuts.find(self._data, at, self._ended)) is not None:
                return cut
            if self._ended:
                return len(self._data)
            if margin > cuts.longest + 2:
                raise self._too_long(cuts, self._position + at)
            margin *= 4

    def _taken(self, cuts: Cuts, begin: int, end: int, origin: Origin) -> Lines:
        if (overlong := cuts.overlong_line(self._data, begin, end)) is not None:
            raise self._too_long(_ANY_LINE, self._position + overlong)
        return Lines.of(self._data, begin, end, origin)

    def _too_long(self, cuts: Cuts, at: int) -> InputError:
        return self.fault(
            f"the {cuts.unit} around byte {at:,} is longer than the limit of "
            f"{cuts.longest >> 20} MiB. Is this text with one row to a line?"
        )


def texts_of_span(span: Span, encoding: str = "") -> Iterator[Text]:
    """Each must be read before the next is asked for."""
    file = span.file
    head = _bytes_of(file, 0, _HEAD_BYTES)
    packing = unpacking.packing_of(head)
    if packing is None:
        unpacking.require_signature(file)
    if packing is None and not stream_encoding(head, encoding):
        if _needs_more(head):
            head = _bytes_of(file, 0, 2 * LONGEST_LINE)
        yield Text(span, Origin(file, "", (span.start, 0, 0)), head, len(head) >= file.size)
    elif span.start == 0 or packing == "parquet":
        for number, content in enumerate(unpacking.contents(file)):
            origin = Origin(file, content.member, (span.start, number, 0))
            whole = span if packing == "parquet" else replace(span, stop=1 << 62)
            yield _streamed(whole, origin, content, encoding)


def _streamed(span: Span, origin: Origin, content: unpacking.Content, encoding: str) -> Text:
    text, stream = Text(span, origin, bytearray(), True), content.stream
    text.parquet = content.parquet
    if content.parquet:
        return text
    if codec := stream_encoding(stream.peek(4), encoding):
        stream = _transcoded(stream, codec, text)
    wanted = _HEAD_BYTES
    if _needs_more(stream.peek(wanted)):
        wanted = 2 * LONGEST_LINE
    text.head, text._read = bytearray(stream.read(wanted)), stream.read
    text.ended = len(text.head) < wanted
    return text


def _transcoded(stream: unpacking.Stream, codec: str, text: Text) -> unpacking.Stream:
    decoder = codecs.getincrementaldecoder(codec)()

    def read(count: int) -> bytes:
        try:
            while data := stream.read(max(count, 1 << 12)):
                if decoded := decoder.decode(data):
                    return decoded.encode()
            return decoder.decode(b"", final=True).encode()
        except UnicodeError as error:
            cause = getattr(error, "reason", error)
            raise text.fault(f"it is cut short, or is not {codec} text ({cause}).") from None

    return unpacking.Stream(read)


def _needs_more(head: bytes | bytearray) -> bool:
    """Whether the lines are so long that the usual head holds too few."""
    return len(head) == _HEAD_BYTES and head.count(b"\n") < 8 and head.count(b"\r") < 8


def _bytes_of(file: SourceFile, start: int, count: int) -> bytearray:
    data = bytearray(max(min(count, file.size - start), 0))
    if data:
        del data[locate(file.url).read_into(memoryview(data), start) :]
    return data
