import itertools
from dataclasses import dataclass, field

import pytest

from mr.records import ReadOptions, Span
from mr.tables.job import TableJob
from mr.tables.schemas import RATINGS
from tests.tables.jobs import job_in, source_of


@dataclass
class Read:
    rows: list = field(default_factory=list)
    rejects: list = field(default_factory=list)  # (line, reason, text)

    @property
    def reasons(self):
        return [reason for _, reason, _ in self.rejects]


@pytest.fixture
def read(tmp_path):
    """The rows and rejects of files with these contents, in the files' own order."""
    names = itertools.count()

    def read(*contents, schema=RATINGS, tasks=1, memory=1 << 28, cut_at=None, **options):
        paths = [tmp_path / f"file{next(names)}" for _ in contents]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        job, found, lines = job_in(tmp_path, TableJob, memory, 1, tasks), Read(), {}
        source = source_of(*paths)
        splits = job.line_splits(source)
        if cut_at:
            (file,) = source.files
            splits = [[[Span(file, *ends, 1 << 20)]] for ends in ((0, cut_at), (cut_at, file.size))]
        for split in splits:
            for table in job.map_tables(split, schema, ReadOptions(**options), lambda t: t):
                columns = [table.columns.get(column.role) for column in schema.columns]
                found.rows += zip(*(c.decoded().tolist() for c in columns if c), strict=True)
                for tally in table.verdicts.tallies():
                    name = tally.origin.file.url, tally.origin.member
                    above = lines.get(name, tally.origin.facts.get("lines_above", 0))
                    lines[name] = above + tally.lines
                    if rejects := tally.rejects:
                        numbers = (rejects["line"] + above + 1).tolist()
                        texts = rejects["reason"].tolist(), rejects["text"].tolist()
                        found.rejects += zip(numbers, *texts, strict=True)
        return found

    return read
