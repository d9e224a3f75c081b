"""`alsoliked plan NAME [options]`."""

import os
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import workflow
from mr.errors import RunError, UsageError, describe
from workflow.cli.arguments import Parser
from workflow.cli.output import Answer, Heading, table

if TYPE_CHECKING:
    from tasks.plan import Plan
    from workflow.nightly import Nightly


def add_arguments(parser: Parser) -> None:
    parser.add_argument("name", metavar="WORKFLOW", help="followed by the options of its run")
    parser.passes_on = True


def answer(options: Namespace) -> Answer:
    from luigi.cmdline_parser import CmdlineParser

    from tasks.config import unknown
    from tasks.plan import plan
    from workflow.base import DEMO_FOLDER
    from workflow.nightly import Nightly

    workflow.register()
    if options.name not in (names := [name for name in workflow.WORKFLOWS if name != "Export"]):
        raise unknown("There is no workflow to plan called", options.name, names)
    with CmdlineParser.global_instance([options.name, *options.rest]) as command:
        task = command.get_task_obj()
        if isinstance(task, Nightly):
            return _of_a_night(task)
        if not task.source and not task.out and not os.path.isdir(DEMO_FOLDER):
            raise UsageError("A plan needs the run's --source and --out.")
        planned = plan(task)
    return Answer(asdict(planned), _lines(planned))


def _of_a_night(nightly: "Nightly") -> Answer:
    from tasks.plan import plan

    data: list[dict[str, Any]] = []
    lines: list[str] = []
    status = 0
    for task, exports in nightly.program():
        lines += ["", Heading(task.caption.removesuffix(": "))]
        data.append({"workflow": task.task_family, "date": str(task.date)})
        try:
            planned = plan(task)
        except (RunError, OSError) as error:
            status = status or getattr(error, "exit_status", 1)
            data[-1] |= {"steps": [], "outcome": f"It would stop: {describe(error)}"}
            lines.append(data[-1]["outcome"])
            continue
        urls = [export.url.url for export in exports]
        data[-1] |= asdict(planned) | {"exports": urls}
        lines += [*_lines(planned), *(f"It would bring {url} up to date." for url in urls)]
    return Answer(data, lines[1:], status)


def _lines(planned: "Plan") -> Iterator[str]:
    rows = [(s.step, "run" if s.runs else "reuse", "; ".join(s.causes)) for s in planned.steps]
    yield from table(["step", "action", "root cause"], rows)
    yield from planned.outcome.splitlines()
