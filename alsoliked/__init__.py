"""Run a workflow from Python, and read its results as DataFrames.

results = alsoliked.run("RelatedItems", ratings, out="out", measure="cosine")
results.related("toy story (1995)")
"""

from alsoliked.results import Results, load
from alsoliked.running import run
from mr.errors import AlreadyRunningError, HeldBackError, MissingInputError, RunError, UsageError
from workflow.lookups.catalogue import AmbiguousNameError, UnknownItemError

__all__ = [
    "AlreadyRunningError",
    "AmbiguousNameError",
    "HeldBackError",
    "MissingInputError",
    "Results",
    "RunError",
    "UnknownItemError",
    "UsageError",
    "load",
    "run",
]
