"""The file format of pieces: named arrays, of which a task can fetch any slice by itself.

    b"alsoarr1" | header length (uint64) | JSON {name: [dtype, offset, length]} | the arrays

Offsets count from the header's end, and all is little-endian. A text column `x` is the two arrays
`x.offsets` and `x.data`.
"""

import json
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from mr.columns import Array, Texts, text_buffers, texts_from_buffers
from mr.errors import RunError
from mr.store import StorePath

_MAGIC = b"alsoarr1"
_HEAD_BYTES = 1 << 14  # read with the header, which spares small files and arrays a request


def write_arrays(file: BinaryIO, columns: Mapping[str, Array | Texts]) -> None:
    arrays: dict[str, Array] = {}
    for name, column in columns.items():
        if isinstance(column, np.ndarray):
            arrays[name] = np.ascontiguousarray(column)
        else:
            arrays[f"{name}.offsets"], arrays[f"{name}.data"] = text_buffers(column)
    index, offset = {}, 0
    for name, array in arrays.items():
        index[name] = [dtype_to_descr(array.dtype), offset, len(array)]
        offset += array.nbytes
    header = json.dumps(index).encode()
    file.write(_MAGIC + len(header).to_bytes(8, "little") + header)
    for array in arrays.values():
        file.write(array.view(np.uint8).data)


class ArrayFile:
    def __init__(self, path: StorePath) -> None:
        self._path = path
        head = memoryview(bytearray(_HEAD_BYTES))
        self._head = head[: path.read_into(head, 0)]
        self._start = 16 + int.from_bytes(head[8:16], "little")
        if head[:8] != _MAGIC:
            raise self._damaged()
        self._index = json.loads(bytes(head[16 : self._start]))

    def __contains__(self, name: str) -> bool:
        return name in self._index

    def length(self, name: str) -> int:
        return int(self._index[name][2])

    def dtype(self, name: str) -> np.dtype[np.generic]:
        description = self._index[name][0]
        if isinstance(description, str):
            return np.dtype(description)
        return np.dtype(descr_to_dtype([tuple(field) for field in description]).descr, align=True)

    def array(self, name: str, start: int = 0, stop: int | None = None) -> Array:
        values = np.empty((self.length(name) if stop is None else stop) - start, self.dtype(name))
        self.read_into(values, name, start)
        return values

    def read_into(self, values: Array, name: str, start: int = 0) -> None:
        """Fill `values`, which has the stored type, from element `start` on."""
        target = values.view(np.uint8).data
        at = self._start + self._index[name][1] + int(start) * values.itemsize
        if at + len(target) <= len(self._head):
            target[:] = self._head[at : at + len(target)]
        elif len(target) and self._path.read_into(target, at) < len(target):
            raise self._damaged()

    def texts(self, name: str, start: int = 0, stop: int | None = None) -> Texts:
        offsets = self.array(f"{name}.offsets", start, None if stop is None else stop + 1)
        data = self.array(f"{name}.data", offsets[0], offsets[-1])
        return texts_from_buffers(offsets - offsets[0], data)

    def _damaged(self) -> RunError:
        return RunError(f"{self._path} is damaged. Delete it, and the next run will rebuild it.")
