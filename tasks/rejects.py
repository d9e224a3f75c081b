"""Malformed lines: counting them, showing the first few, and keeping all in OUT/rejects."""

import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from mr.records import Manifest, Part, Source, SourceFile
from mr.store import StorePath
from tasks.state import Places, load_table, save_table, short_hash

_SHOWN_CHARACTERS = 80


@dataclass(frozen=True)
class FileAccount:
    """What became of the lines of one file, or of one member of an archive."""

    file: SourceFile
    member: str
    parts: list[Part]  # of its ranges, in order
    rows: int
    rejected: int
    unreadable: list[str]

    @property
    def name(self) -> str:
        return f"{self.file.url}/{self.member}" if self.member else self.file.url

    @property
    def reading(self) -> dict[str, Any]:
        """How it was taken as a table. Of files that were read together, only the first says."""
        readings = [part.facts["reading"] for part in self.parts if "reading" in part.facts]
        with_rows = (r for r in readings if r["has_rows"])
        return next(with_rows, readings[0] if readings else {})

    def columns(self) -> str:
        """Such as: user = userId ('1'), item = column 2 ('7'), value = 1"""
        return ", ".join(
            f"{role} = {label + f' ({cell!r})' * bool(cell) if label else cell}"
            for role, label, cell in self.reading.get("columns", ())
        )

    def rejects(self, root: StorePath) -> Iterator[dict[str, Any]]:
        """Columns for each range that has any, with `line` counted from the top of the file."""
        from mr.arrays import ArrayFile

        above = self.parts[0].facts.get("lines_above", 0) if self.parts else 0
        for part in self.parts:
            if "rejects" in part.pieces:
                file = ArrayFile(root / part.pieces["rejects"].path)
                yield {
                    "line": file.array("line") + above + 1,
                    "reason": file.texts("reason"),
                    "text": file.texts("text"),
                    "ambiguous": file.array("ambiguous"),
                }
            above += part.facts["lines"]

    def examples(self, root: StorePath, count: int, *, ambiguous: bool = False) -> list[str]:
        def described() -> Iterator[str]:
            for columns in self.rejects(root):
                for row in (columns["ambiguous"] | (not ambiguous)).nonzero()[0]:
                    text = columns["text"][row].as_py()
                    shown = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
                    yield f"line {columns['line'][row]}: {columns['reason'][row]}: {shown!r}"

        return list(itertools.islice(described(), count))


# Luigi asks every step many times whether it is complete, and a source may have 20,000 files.
_recent: deque[tuple[Source, Manifest, list[FileAccount]]] = deque(maxlen=8)


def accounts_of(source: Source, manifest: Manifest) -> list[FileAccount]:
    for known_source, known_manifest, accounts in _recent:
        if known_source is source and known_manifest is manifest:
            return accounts
    _recent.append((source, manifest, _accounts_of(source, manifest)))
    return _recent[-1][2]


def _accounts_of(source: Source, manifest: Manifest) -> list[FileAccount]:
    by_digest = defaultdict(list)
    for part in manifest.of_kind("lines") + manifest.of_kind("unreadable"):
        if part.key[0] == source.option:
            by_digest[part.key[1]].append(part)
    accounts = []
    for file in source.files:
        faults = [p.facts["fault"] for p in by_digest[file.digest] if p.kind == "unreadable"]
        by_member = defaultdict(list)
        for part in by_digest[file.digest]:
            if part.kind == "lines":
                by_member[part.key[3], part.facts["member"]].append(part)
        for (_, member), parts in (by_member or {(0, ""): []}).items():
            rows, rejected = (
                sum(part.counters[f"{source.option}_{counter}"] for part in parts)
                for counter in ("rows", "rejected")
            )
            accounts.append(FileAccount(file, member, parts, rows, rejected, faults))
    return accounts


def count_reasons(accounts: list[FileAccount], root: StorePath) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for account in accounts:
        for columns in account.rejects(root) if account.rejected else ():
            for tally in columns["reason"].value_counts().to_pylist():
                counts[tally["values"]] += tally["counts"]
    return dict(counts)


def rejects_path(places: Places, option: str) -> StorePath:
    return places.rejects / f"{option}.tsv"


def keep_rejects(places: Places, option: str, accounts: list[FileAccount]) -> None:
    """Make the option's rejects file show these accounts, unless it does already."""
    path, index = rejects_path(places, option), places.state / "rejects.json"
    faulty = [account for account in accounts if account.rejected]
    written = load_table(index)
    content = short_hash([[account.name, account.parts] for account in faulty])
    if not faulty:
        if written.pop(option, None):
            path.delete()
            save_table(index, written)
    elif written.get(option) != content or path.stat() is None:
        with path.create() as file:
            _write(file, faulty, places.steps)
        save_table(index, written | {option: content})


def _write(file: BinaryIO, accounts: list[FileAccount], root: StorePath) -> None:
    import pyarrow as pa

    from mr.columns import texts_of
    from mr.tables.tsv import as_cells, integer_cells, tsv_lines

    file.write(b"file\tline\treason\ttext\n")
    for account in accounts:
        name = as_cells(texts_of([account.name]))[0]
        for columns in account.rejects(root):
            line = integer_cells(columns["line"])
            names = pa.repeat(name, len(line))
            file.write(tsv_lines([names, line, columns["reason"], columns["text"]]))
