"""`alsoliked status OUT`."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from dataclasses import asdict

from tasks.durations import parse_duration, spoken
from tasks.status import Status, places_in, status_of
from workflow.cli.arguments import Parser, count
from workflow.cli.output import Answer, Heading, table


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    parser.add_argument(
        "--max-age", type=_duration, metavar="TIME", help="fail on an older result, such as 26h"
    )
    parser.add_argument("--runs", type=count, default=5, help="how many to show (default 5)")
    parser.epilog = "Exits with 0 if all is well, else with the last run's status, or with 1."


def answer(options: Namespace) -> Answer:
    found = [
        status_of(places, options.max_age, options.runs)
        for places in places_in(options.out, options.workflow)
    ]
    lines = [line for status in found for line in ["", *_lines(status)]]
    worst = next((status.exit_status for status in found if status.exit_status), 0)
    return Answer({status.workflow: asdict(status) for status in found}, lines[1:], worst)


def _duration(text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError:
        raise ArgumentTypeError(f"takes a time such as 26h or 2d, not {text!r}") from None


def _lines(status: Status) -> Iterator[str]:
    yield Heading(f"{status.workflow}: {'; '.join(status.problems) or 'OK'}")
    if status.version:
        day = f", for {status.date}" if status.date else ""
        yield f"  published   {status.version}, {spoken(status.age_seconds or 0)} old{day}"
    if status.rolled_back_since:
        yield f"  rollback    in force since {status.rolled_back_since}"
    if others := [name for name in status.kept_versions if name != status.version]:
        yield f"  also kept   {' '.join(others)}"
    for at, (name, value) in enumerate(sorted(status.counters.items())):
        yield f"  {'' if at else 'counters':<12}{name} {value:,}"
    rows = [
        (
            run.started,
            run.outcome,
            "" if run.seconds is None else f"{run.seconds:.1f} s",
            len(run.ran),
            run.message.partition("\n")[0],
        )
        for run in status.runs
    ]
    if rows:
        yield from (f"  {line}" for line in table(["run", "outcome", "took", "steps", ""], rows))
