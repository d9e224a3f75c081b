"""Reading any source file in chunks of whole lines, whatever its packing and encoding."""

import codecs
import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import IO, Any

import xxhash

from mr.errors import InputError
from mr.records import SourceFile, Span
from mr.store import locate
from mr.tables import unpacking
from mr.tables.cuts import LONGEST_LINE, Cuts
from mr.tables.decoding import stream_encoding
from mr.tables.lines import Lines, Origin

_HEAD_BYTES = 1 << 16
_ANY_LINE = Cuts()


class Text:
    """A file, or a member of an archive, as far as it falls to one span.

    A plain file is shared out by byte ranges. All others fall to the span that starts at 0.
    """

    def __init__(self, span: Span, origin: Origin, head: bytearray, ended: bool) -> None:
        self.span, self.origin, self.head, self.ended = span, origin, head, ended
        self.parquet: IO[bytes] | None = None
        self.stream: unpacking.Stream | None = None  # what follows the head

    def fault(self, cause: str, line: int | None = None) -> InputError:
        return self.origin.fault(cause, line)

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
                raise _too_long(self.origin, _ANY_LINE, 0)
            lines.pop()
        return lines[:most]

    @property
    def first_byte(self) -> int:
        return len(codecs.BOM_UTF8) if self.head.startswith(codecs.BOM_UTF8) else 0

    def chunks(self, cuts: Cuts = _ANY_LINE, skipped: int = 0, **facts: Any) -> Iterator[Lines]:
        """The lines past the first `skipped` bytes, not yet decoded. `facts` go to the driver."""
        first, origin = self.first_byte + skipped, replace(self.origin, facts=facts)
        if self.stream:
            yield from self._from_stream(self.stream, cuts, first, origin)
        elif max(self.span.start, first) < self.span.stop:
            yield self._from_range(cuts, first, origin)

    def _from_range(self, cuts: Cuts, first: int, origin: Origin) -> Lines:
        """The records that begin within the span."""
        start, read = max(self.span.start, first), functools.partial(_bytes_of, self.span.file)
        top = max(start - cuts.context, first)
        known = self.head[top:] if self.ended else bytearray()
        window = _Window(cuts, origin, read, top, known, self.ended)
        end = window.cut(self.span.stop - top)
        begin = window.cut(start - top) if start > first else 0
        return window.lines(min(begin, end), end, origin)

    def _from_stream(
        self, stream: unpacking.Stream, cuts: Cuts, first: int, origin: Origin
    ) -> Iterator[Lines]:
        digest, rest = xxhash.xxh3_128(bytes(self.head[:first])), self.head[first:]
        window = _Window(cuts, origin, lambda _, count: stream.read(count), first, rest, self.ended)
        for number in itertools.count():
            end = window.cut(self.span.chunk_bytes)
            rest = window.data[end:]
            digest.update(memoryview(window.data)[:end])
            last = window.ended and not rest
            facts = origin.facts | ({"content": digest.hexdigest()} if last else {})
            place = (*origin.place[:2], number)
            yield window.lines(0, end, replace(origin, place=place, facts=facts))
            if last:
                return
            window.top, window.data = window.top + end, rest


@dataclass
class _Window:
    """The bytes of a text from `top` on, as far as they have been needed."""

    cuts: Cuts
    origin: Origin
    read: Callable[[int, int], bytes | bytearray]  # from where, and how many
    top: int
    data: bytearray
    ended: bool

    def cut(self, at: int) -> int:
        """Read on until the first cut from `at` on shows."""
        margin = 1 << 12
        while True:
            if not self.ended and (wanted := at + margin - len(self.data)) > 0:
                more = self.read(self.top + len(self.data), wanted)
                self.ended = len(more) < wanted
                if self.data or isinstance(more, bytes):
                    self.data += more
                else:
                    self.data = more
            if (cut := self.cuts.find(self.data, at, self.ended)) is not None:
                return cut
            if self.ended:
                return len(self.data)
            if margin > self.cuts.longest + 2:
                raise _too_long(self.origin, self.cuts, self.top + at)
            margin *= 4

    def lines(self, begin: int, end: int, origin: Origin) -> Lines:
        if (overlong := self.cuts.overlong_line(self.data, begin, end)) is not None:
            raise _too_long(origin, _ANY_LINE, self.top + overlong)
        return Lines.of(self.data, begin, end, origin)


def _too_long(origin: Origin, cuts: Cuts, at: int) -> InputError:
    return origin.fault(
        f"the {cuts.unit} around byte {at:,} is longer than the limit of "
        f"{cuts.longest >> 20} MiB. Is this text with one row to a line?"
    )


def texts_of_span(span: Span) -> Iterator[Text]:
    """Each must be read before the next is asked for."""
    file = span.file
    head = _bytes_of(file, 0, _HEAD_BYTES)
    packing = unpacking.packing_of(head)
    if packing is None:
        unpacking.require_signature(file)
    if packing is None and not stream_encoding(head):
        if _needs_more(head):
            head = _bytes_of(file, 0, 2 * LONGEST_LINE)
        yield Text(span, Origin(file, "", (span.start, 0, 0)), head, len(head) >= file.size)
    elif span.start == 0 or packing == "parquet":
        for number, content in enumerate(unpacking.contents(file)):
            origin = Origin(file, content.member, (span.start, number, 0))
            whole = span if packing == "parquet" else replace(span, stop=1 << 62)
            yield _streamed(whole, origin, content)


def _streamed(span: Span, origin: Origin, content: unpacking.Content) -> Text:
    text, stream = Text(span, origin, bytearray(), True), content.stream
    text.parquet = content.parquet
    if content.parquet:
        return text
    if codec := stream_encoding(stream.peek(4)):
        stream = _transcoded(stream, codec, origin)
    wanted = _HEAD_BYTES
    if _needs_more(stream.peek(wanted)):
        wanted = 2 * LONGEST_LINE
    text.head, text.stream = bytearray(stream.read(wanted)), stream
    text.ended = len(text.head) < wanted
    return text


def _transcoded(stream: unpacking.Stream, codec: str, origin: Origin) -> unpacking.Stream:
    decoder = codecs.getincrementaldecoder(codec)()

    def read(count: int) -> bytes:
        try:
            while data := stream.read(max(count, 1 << 12)):
                if decoded := decoder.decode(data):
                    return decoded.encode()
            return decoder.decode(b"", final=True).encode()
        except UnicodeError as error:
            cause = getattr(error, "reason", error)
            raise origin.fault(f"it is cut short, or is not {codec} text ({cause}).") from None

    return unpacking.Stream(read)


def _needs_more(head: bytes | bytearray) -> bool:
    """Whether the lines are so long that the usual head holds too few."""
    return len(head) == _HEAD_BYTES and head.count(b"\n") < 8 and head.count(b"\r") < 8


def _bytes_of(file: SourceFile, start: int, count: int) -> bytearray:
    data = bytearray(max(min(count, file.size - start), 0))
    if data:
        del data[locate(file.url).read_into(memoryview(data), start) :]
    return data
