"""Running a workflow as a child process.

Luigi and mrjob keep state in globals, set signal handlers, and swap the working folder and the
standard streams. In a child, none of that reaches a notebook, and a run's memory is given back.
"""

import difflib
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from alsoliked.frames import write_frame
from alsoliked.results import Address, Results, load
from mr.errors import AlreadyRunningError, HeldBackError, MissingInputError, RunError, UsageError
from workflow import WORKFLOWS

Input: TypeAlias = "Address | pd.DataFrame | pd.Series"
Value: TypeAlias = "Input | bool | float | Sequence[str] | None"

_ERRORS = {
    kind.exit_status: kind
    for kind in (UsageError, MissingInputError, AlreadyRunningError, HeldBackError)
}
_REMEMBERED_LINES = 200


def run(
    workflow: str,
    source: Input,
    out: Address | None = None,
    *,
    quiet: bool = False,
    **options: Value,
) -> Results:
    """`options` are those of the command line: min_common=5 is --min-common 5.

    Any input may be a DataFrame. Without `out`, the results last as long as the returned object.
    """
    if workflow not in WORKFLOWS:
        near = difflib.get_close_matches(workflow, WORKFLOWS, 1)
        advice = f"Did you mean {near[0]}?" if near else f"There are: {', '.join(WORKFLOWS)}."
        raise UsageError(f"There is no workflow {workflow!r}. {advice}")
    temporary = None
    if out is None:
        temporary = TemporaryDirectory(prefix="alsoliked-")
        out = temporary.name
    with TemporaryDirectory(prefix="alsoliked-") as frames:
        flags = _flags(workflow, {"source": source, "out": out, **options}, Path(frames))
        # -P: a tasks.py in the working folder must not hide ours.
        _execute([sys.executable, "-P", "-m", "workflow.cli", workflow, *flags], quiet)
    results = load(out, workflow)
    results._temporary = temporary
    return results


def _flags(workflow: str, options: dict[str, Value], frames: Path) -> Iterator[str]:
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, pd.DataFrame | pd.Series):
            yield f"{flag}={write_frame(value, workflow, frames / name)}"
        elif isinstance(value, os.PathLike):
            yield f"{flag}={os.fspath(value)}"
        elif isinstance(value, list | tuple):
            yield f"{flag}={','.join(map(str, value))}"
        elif value is True:
            yield flag
        elif value is not None and value is not False:
            yield f"{flag}={value}"


def _execute(command: list[str], quiet: bool) -> None:
    log: deque[str] = deque(maxlen=_REMEMBERED_LINES)
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        encoding="utf-8",
        errors="replace",
        process_group=0,  # so that Ctrl-C stops it once, through us, and it can clean up
    ) as child:
        assert child.stdout
        try:
            for line in child.stdout:
                log.append(line)
                if not quiet:
                    sys.stderr.write(line)
        except BaseException:
            child.terminate()
            child.communicate()
            raise
    if child.returncode:
        before, found, message = "".join(log).partition("error: ")
        said = message if found else f"The run ended with status {child.returncode}.\n{before}"
        raise _ERRORS.get(child.returncode, RunError)(said.strip())
