"""`alsoliked clean OUT`."""

from argparse import Namespace
from typing import Any

from mr.errors import AlreadyRunningError
from tasks.console import counted
from tasks.status import places_in
from workflow.cli.arguments import Parser, count
from workflow.cli.output import Answer, table


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    parser.add_argument("--dry-run", action="store_true", help="only show what would be removed")
    parser.add_argument(
        "--keep", type=count, help="versions, the published one included (default: as last run)"
    )
    parser.add_argument(
        "--steps", action="store_true", help="also all step outputs, which the next run recomputes"
    )


def answer(options: Namespace) -> Answer:
    from tasks.pruning import clean

    removed: list[dict[str, Any]] = []
    busy = []
    for places in places_in(options.out, options.workflow):
        try:
            waste = clean(places, options.keep, all_steps=options.steps, dry_run=options.dry_run)
        except AlreadyRunningError as error:
            busy.append(f"{places.workflow} was left alone. {error}")
            continue
        removed += [
            {"kind": each.kind, "files": each.files, "bytes": each.size, "path": each.path.url}
            for each in waste
        ]
    files, size = (sum(each[figure] for each in removed) for figure in ("files", "bytes"))
    verb = "Would remove" if options.dry_run else "Removed"
    lines = table(list(removed[0]), [list(each.values()) for each in removed]) if removed else []
    return Answer(
        {"dry_run": options.dry_run, "files": files, "bytes": size, "paths": removed, "busy": busy},
        [*lines, f"{verb} {counted(files, 'file')}, {size / 1e6:,.1f} MB.", *busy],
        AlreadyRunningError.exit_status if busy else 0,
    )
