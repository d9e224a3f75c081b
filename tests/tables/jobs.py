"""Running a reading job's tasks directly, without Luigi or mrjob."""

import xxhash

from mr.records import Resources, Source, SourceFile
from mr.store import locate


def source_of(*paths, option="source"):
    contents = {str(path): path.read_bytes() for path in paths}
    files = [SourceFile(u, len(c), "", xxhash.xxh3_128_hexdigest(c)) for u, c in contents.items()]
    return Source(option, files)


def job_in(folder, job_class, memory=1 << 28, threads=2, tasks=1):
    job = job_class([])
    job.root = locate(folder)
    job.attempt, job.resources = job.root / "attempt", Resources(memory, threads, tasks)
    job.advance = lambda share: None
    return job
