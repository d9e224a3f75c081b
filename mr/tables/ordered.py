"""One ordered result from any number of partitions, in bounded memory.

Each partition sorts its rows and stores them as a *run*. One task then merges the runs:

    def map_split(self, split):
        yield "rows", write_run(self, {"user": users}, {"item": items, "score": scores}, sizes)

    def reduce_key(self, key, runs):
        yield write_ordered(self, "recommended_items", runs)

No key may occur twice, in one run or in two. The order then does not depend on the partitions.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, join_texts, offsets_of, take, text_buffers, to_arrow, to_numpy
from mr.job import BlockJob
from mr.records import Part, Piece
from mr.tables.results import BATCH_ROWS, Batch, write_result
from mr.tables.tsv import as_cells, decimal_cells, integer_cells

Columns: TypeAlias = Mapping[str, "Array | Texts"]

# A row weighs 1, and so do every 64 bytes of its texts.
_ROW_BYTES = 64
_MEMORY_PER_WEIGHT = 12 * _ROW_BYTES  # as read, in order, as Parquet and as TSV
_BLOCK_WEIGHT = 1024  # a run marks the first key of each block


class _Layout(NamedTuple):
    keys: list[str]
    rows: list[str]
    descending: list[str]


def write_run(
    job: BlockJob,
    keys: Columns,
    rows: Columns | None = None,
    sizes: Array | None = None,
    *,
    descending: Collection[str] = (),
) -> Piece:
    """Store one partition, which may be empty, sorted by the columns of `keys`.

    Key i has the next sizes[i] of `rows`, which keep their order; without `sizes`, it has one.
    Texts sort by their UTF-8 bytes. A column must have the same type in all runs.
    """
    layout = _Layout(list(keys), list(rows or {}), list(descending))
    order = _order(keys, layout)
    sizes = np.ones(len(order), np.int64) if sizes is None else sizes.astype(np.int64)
    columns = _picked(keys, order) | _picked(rows or {}, _rows_of(order, sizes))
    starts = offsets_of(sizes[order])

    weights = starts + np.arange(len(starts)) // 8
    for name, column in columns.items():
        if not isinstance(column, np.ndarray):
            offsets = text_buffers(column)[0]
            weights += (offsets if name in keys else offsets[starts]) // _ROW_BYTES
    firsts = np.flatnonzero(np.diff(weights[:-1] // _BLOCK_WEIGHT, prepend=-1))
    index = {
        "@layout": np.frombuffer(json.dumps(layout).encode(), np.uint8),
        "@stops": np.append(firsts, len(order))[1:],
        "@weights": np.diff(weights[firsts], append=weights[-1]),
        **{f"@first {name}": _pick(columns[name], firsts) for name in keys},
    }
    return job.write("run", index | {"@starts": starts} | columns)


def write_ordered(
    job: BlockJob,
    name: str,
    runs: Sequence[Piece],
    present: Callable[[Columns], Columns] = dict,
    *,
    decimals: int = 6,
) -> Part:
    """The "result" Part for these runs, with floats to `decimals` places in the TSV.

    Its columns are the keys, then the rows; `present` can change that, or turn codes into names.
    """
    batches = (plain_batch(present(columns), decimals) for columns in merged(job, runs))
    return write_result(job, name, batches)


def plain_batch(columns: Columns, decimals: int = 6) -> Batch:
    def cells(column: Array | Texts) -> Texts:
        if not isinstance(column, np.ndarray):
            return as_cells(column)
        is_float = column.dtype.kind == "f"
        return decimal_cells(column, decimals) if is_float else integer_cells(column)

    twin = {name: _arrow(column) for name, column in columns.items()}
    return twin, lambda: [cells(column) for column in columns.values()]


def merged(job: BlockJob, runs: Sequence[Piece]) -> Iterator[Columns]:
    """The rows of all runs in order, each with its keys, in one batch or more."""
    files = [job.read(piece) for piece in runs]
    layout = _Layout(*json.loads(files[0].array("@layout").tobytes()))
    whole = [(file, 0, file.length("@stops")) for file in files]
    marks = {name: _read(f"@first {name}", whole) for name in layout.keys}
    blocks = _order(marks, layout)
    owners = np.repeat(np.arange(len(files)), [stop for _, _, stop in whole])[blocks]
    stops, weights = _read("@stops", whole)[blocks], _read("@weights", whole)[blocks]

    # Up to a block of each run's keys is read again, so many runs call for larger steps.
    step = max(BATCH_ROWS, 2 * len(files) * _BLOCK_WEIGHT)
    step = min(step, max(job.resources.memory // _MEMORY_PER_WEIGHT, 1))
    cuts = np.flatnonzero(np.diff(offsets_of(weights)[:-1] // step)) + 1
    done, reached = np.zeros((2, len(files)), np.int64)
    for first, last in zip([0, *cuts], [*cuts, len(blocks)], strict=True):
        np.maximum.at(reached, owners[first:last], stops[first:last])
        bound = _picked(marks, blocks[last : last + 1])
        columns, rows = _rows_below(bound, files, done, reached, layout)
        parts = max(round(rows / BATCH_ROWS), 1)
        for part in range(parts):
            span = slice(rows * part // parts, rows * (part + 1) // parts)
            if rows or last == len(blocks):
                yield {name: column[span] for name, column in columns.items()}


def _rows_below(
    bound: Columns, files: Sequence[ArrayFile], done: Array, reached: Array, layout: _Layout
) -> tuple[Columns, int]:
    """The rows of those keys from `done` to `reached` that sort before `bound`; moves `done`."""
    live = np.flatnonzero(reached > done).tolist() or [0]
    spans = [(files[run], done[run], reached[run]) for run in live]
    keys = {name: _joined([_read(name, spans), bound[name]]) for name in layout.keys}
    firsts = offsets_of((reached - done)[live])
    order = _order(keys, layout) if len(files) > 1 else np.arange(firsts[-1])
    order = order[: np.argmax(np.append(order, firsts[-1]) == firsts[-1])]

    # Each run gives a prefix of its keys, so a prefix of its rows.
    taken = np.zeros(firsts[-1], bool)
    taken[order] = True
    sizes, row_spans = np.zeros(firsts[-1], np.int64), []
    for run, first, count in zip(live, firsts, np.diff(offsets_of(taken)[firsts]), strict=False):
        starts = files[run].array("@starts", done[run], done[run] + count + 1)
        sizes[first : first + count] = np.diff(starts)
        row_spans.append((files[run], starts[0], starts[-1]))
        done[run] += count
    rows = _rows_of(order, sizes)
    columns = _picked(keys, np.repeat(order, sizes[order]))
    return columns | {name: _pick(_read(name, row_spans), rows) for name in layout.rows}, len(rows)


def _order(keys: Columns, layout: _Layout) -> Array:
    if all(isinstance(key, np.ndarray) and key.dtype.kind in "iu" for key in keys.values()):
        # NumPy's stable sort makes use of stretches that are in order already.
        signed = [~keys[name] if name in layout.descending else keys[name] for name in layout.keys]
        return np.lexsort(signed[::-1]) if signed[1:] else np.argsort(signed[0], kind="stable")
    table = pa.RecordBatch.from_arrays([_arrow(keys[name]) for name in layout.keys], layout.keys)
    by = [(key, "descending" if key in layout.descending else "ascending") for key in layout.keys]
    return to_numpy(pc.sort_indices(table, by)).view(np.int64)


def _rows_of(groups: Array, sizes: Array) -> Array:
    """The row numbers of these groups, where group i is the next sizes[i] rows."""
    chosen = sizes[groups]
    places = offsets_of(chosen)
    shifts: Array = np.repeat(offsets_of(sizes)[groups] - places[:-1], chosen)
    return shifts + np.arange(places[-1])


def _read(name: str, spans: Sequence[tuple[ArrayFile, int, int]]) -> Array | Texts:
    read = ArrayFile.array if name in spans[0][0] else ArrayFile.texts
    return _joined([read(file, name, start, stop) for file, start, stop in spans])


def _joined(parts: Sequence[Array | Texts]) -> Array | Texts:
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else join_texts(parts)


def _pick(column: Array | Texts, rows: Array) -> Array | Texts:
    return column.take(rows) if isinstance(column, np.ndarray) else take(column, rows)


def _picked(columns: Columns, rows: Array) -> dict[str, Array | Texts]:
    return {name: _pick(column, rows) for name, column in columns.items()}


def _arrow(column: Array | Texts) -> pa.Array:
    return to_arrow(column) if isinstance(column, np.ndarray) else column
