"""The closing summary of a run."""

import time
from collections.abc import Iterator

from tasks.console import counted
from tasks.rejects import FileAccount, rejects_path
from tasks.run import Run


def summary(run: Run, figures: dict[str, str]) -> str:
    """`figures` are the workflow's own lines, by label."""
    lines = [
        *(line for item in run.accounts().items() for line in _reading(run, *item)),
        *figures.items(),
    ]
    ran = run.computed()
    which = f" ({', '.join(ran)})" if 0 < len(ran) < min(len(run.steps), 5) else ""
    lines.append(("steps", f"{len(ran)} run{which}, {len(run.steps) - len(ran)} reused"))
    shown = [name for name in run.results() if not name.endswith(".parquet")]
    lines += [("" if at else "result", str(run.places.out / name)) for at, name in enumerate(shown)]
    if run.is_withdrawn():
        lines.append(
            ("rollback", "an earlier result stays until the inputs change or it is lifted")
        )
    title = f"{run.places.workflow} finished in {time.monotonic() - run.started:.1f} seconds"
    return "\n".join([title, *(f"  {label:<10} {text}" for label, text in lines)])


def _reading(run: Run, option: str, accounts: list[FileAccount]) -> Iterator[tuple[str, str]]:
    if not accounts:
        return
    rows, rejected = sum(a.rows for a in accounts), sum(a.rejected for a in accounts)
    files = f" from {len(accounts):,} files" * (len(accounts) > 1)
    where = f": see {rejects_path(run.places, option)}" * (rejected > 0)
    label = "rows" if option == "source" else option.replace("_", " ")
    yield label, f"{rows:,} read{files}, {rejected:,} rejected{where}"
    if columns := next((a.columns() for a in accounts if a.rows and a.reading), ""):
        yield "", columns
    for account in accounts:
        for fault in account.unreadable:
            yield "", f"not used: {account.file.url}{fault}"
    if missing := run.counters()[f"{option}_missing"]:
        yield "", f"{counted(missing, 'id')} without a name"
