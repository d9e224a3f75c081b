"""What a source file holds, once compression and archives are taken off.

A file is recognised by its first bytes, not by its name. Nothing is unpacked to disk, except a zip
or Parquet file within another, whose index is at its end.
"""

from __future__ import annotations

import fnmatch
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, Self

import pyarrow as pa

from mr.errors import InputError
from mr.records import SourceFile
from mr.store import locate

FREELY_UNPACKED = 256 << 20  # beyond this many bytes, the ratio below applies
LARGEST_RATIO = 200
DEEPEST_NESTING = 5
SIGNATURE_BYTES = 512

_SIGNATURES = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh\d(1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)|(?P<zip>PK(\x03\x04|\x05\x06))"
    rb"|(?P<parquet>PAR1\x15)|(?P<tar>.{257}ustar(\x00|  \x00))",
    re.DOTALL,
)
_PACKED_NAME = re.compile(r"\.(t?gz|bz2|xz|zst|zip|tar|parquet)$")
_NOT_DATA = re.compile(r"(^|/)((\.[^./]|_)|(readme|licen[cs]e)[^/]*$)|\.tmp$", re.IGNORECASE)
_DAMAGE = (EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_LIBRARY_FAULTS = (*_DAMAGE, OSError, pa.ArrowException, RuntimeError, ValueError)


def packing_of(head: bytes | bytearray) -> str | None:
    signature = _SIGNATURES.match(head)
    return signature.lastgroup if signature else None


class Stream:
    """Bytes that can be read once, with a look ahead. A read is short only at the end."""

    closed = False

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read, self._ahead = read, b""

    def peek(self, count: int) -> bytes:
        while len(self._ahead) < count and (more := self._read(count - len(self._ahead))):
            self._ahead += more
        return self._ahead[:count]

    def read(self, count: int) -> bytes:
        data = self.peek(count)
        self._ahead = self._ahead[count:]
        return data

    def close(self) -> None:
        """Arrow asks for this. Whoever opened the file closes it."""


@dataclass(frozen=True)
class Content:
    """A whole file, or one member of an archive. It must be read before the next is asked for."""

    member: str  # its path within the archive
    stream: Stream
    parquet: IO[bytes] | None = None


def contents(file: SourceFile) -> Iterator[Content]:
    with locate(file.url).open() as raw:
        found = False
        for content in _Unpacker(file, raw).contents(Stream(raw.read), "", 0):
            found = True
            yield content
        if file.members and not found:
            raise InputError(file, "", f"it holds no file that matches {file.members}.")


def require_plausible_size(file: SourceFile, member: str, unpacked: int, packed: int) -> None:
    if unpacked > max(FREELY_UNPACKED, LARGEST_RATIO * packed):
        raise InputError(
            file,
            member,
            f"it unpacks to over {FREELY_UNPACKED >> 20} MiB and over {LARGEST_RATIO} times its "
            "size, which is the limit. If it really is data, unpack it first.",
        )


def require_signature(file: SourceFile) -> None:
    """For a file that shows no packing: a download may have ended before its first bytes."""
    if file.size < 10 and _PACKED_NAME.search(file.url):
        raise InputError(file, "", f"it is cut short, at {file.size} bytes.")
    if file.members:
        raise InputError(file, "", f"it is not an archive, so it holds no {file.members}.")


@contextmanager
def reporting_damage(file: SourceFile, member: str) -> Iterator[None]:
    try:
        yield
    except _LIBRARY_FAULTS as error:
        if isinstance(error, MemoryError) or getattr(error, "filename", None):
            raise  # the machine's or the store's fault, not the file's
        cause = str(error).partition("\n")[0].rstrip(".") or "it ends early"
        raise InputError(file, member, f"it is cut short or damaged ({cause}).") from None


class _TarHeader(tarfile.TarInfo):
    """tarfile would take a missing or broken header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise EOFError(f"{error} in the tar archive") from None


class _Unpacker:
    def __init__(self, file: SourceFile, raw: IO[bytes]) -> None:
        self._file, self._raw = file, raw
        self._unpacked = [0] * (DEEPEST_NESTING + 1)  # bytes so far, by depth

    def contents(self, stream: Stream, member: str, depth: int) -> Iterator[Content]:
        packing = packing_of(stream.peek(SIGNATURE_BYTES))
        if packing and depth == DEEPEST_NESTING:
            raise InputError(self._file, member, f"it is packed over {depth} layers deep.")
        if packing in (None, "parquet") and not self._is_wanted(member):
            return
        with reporting_damage(self._file, member):
            if packing is None:
                yield Content(member, stream)
            elif packing == "parquet":
                with self._seekable(stream, depth) as whole:
                    yield Content(member, stream, whole)
            elif packing == "zip":
                with self._seekable(stream, depth) as whole:
                    yield from self._zip_members(whole, member, depth)
            elif packing == "tar":
                yield from self._tar_members(stream, member, depth)
            else:
                yield from self._within(_decompressed(stream, packing), member, depth)

    def _is_wanted(self, member: str) -> bool:
        if pattern := self._file.members:
            return fnmatch.fnmatchcase(f"/{member}", f"*/{pattern}") or fnmatch.fnmatchcase(
                f"/{member}", f"*/{pattern}/*"
            )
        return True

    def _within(self, inner: Any, member: str, depth: int) -> Iterator[Content]:
        def read(count: int) -> bytes:
            with reporting_damage(self._file, member):
                data: bytes = inner.read(count)
            self._unpacked[depth] += len(data)
            require_plausible_size(self._file, "", self._unpacked[depth], self._raw.tell())
            return data

        return self.contents(Stream(read), member, depth + 1)

    def _tar_members(self, stream: Stream, member: str, depth: int) -> Iterator[Content]:
        source: Any = stream
        with tarfile.open(fileobj=source, mode="r|", bufsize=1 << 16, tarinfo=_TarHeader) as tar:
            for entry in tar:
                if entry.isfile() and not _NOT_DATA.search(entry.name):
                    name = _joined(member, entry.name)
                    yield from self._within(tar.extractfile(entry), name, depth)
        while stream.read(1 << 20):  # a compressed file's checksum is at its very end
            pass

    def _zip_members(self, whole: IO[bytes], member: str, depth: int) -> Iterator[Content]:
        with zipfile.ZipFile(whole) as archive:
            if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
                raise InputError(self._file, member, "it is a workbook. Save it as CSV.")
            for entry in archive.infolist():
                name = _joined(member, entry.filename)
                if entry.flag_bits & 1:
                    raise InputError(self._file, name, "it needs a password. Unpack it first.")
                if not entry.is_dir() and not _NOT_DATA.search(entry.filename):
                    with archive.open(entry) as inner:
                        yield from self._within(inner, name, depth)

    @contextmanager
    def _seekable(self, stream: Stream, depth: int) -> Iterator[IO[bytes]]:
        if depth == 0:
            yield self._raw
            return
        with tempfile.TemporaryFile() as copy:
            source: Any = stream
            shutil.copyfileobj(source, copy)
            yield copy


def _decompressed(stream: Any, packing: str) -> Any:
    if packing == "xz":
        return lzma.LZMAFile(stream)
    return pa.CompressedInputStream(pa.PythonFile(stream, "r"), packing)


def _joined(archive: str, name: str) -> str:
    name = name.removeprefix("./").encode(errors="replace").decode()
    return f"{archive}/{name}" if archive else name
