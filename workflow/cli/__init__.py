"""The `alsoliked` command.

Each subcommand is the module of its name in this package, imported only when it is called. It has
`add_arguments(parser)`, and `answer(options) -> Answer`, which raises a RunError to fail.
"""

import atexit
import difflib
import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from mr.errors import RunError, UsageError, describe
from tasks import console
from workflow import WORKFLOWS
from workflow.cli.arguments import Parser
from workflow.cli.output import Answer, show

COMMANDS: dict[str, str] = {
    "related": "print the list of an item or page, by id or name",
    "recommend": "print items for a user, from related lists or from tags",
    "explain": "say why two items are, or are not, related",
    "score": "print the seven tag scores of a user and an item",
    "report": "write OUT/report.html, one file to search and pass around",
    "plan": "show what a run would do, and why",
    "status": "show what is published and how the last runs went",
    "rollback": "publish an earlier version again",
    "clean": "remove old versions and unused step outputs",
    "export": "copy results into SQLite, PostgreSQL or MongoDB",
    "completion": "print a completion script for bash, zsh or fish",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        arguments = sys.argv[1:]
        # Most of a look-up's time is imports, which leave the collector nothing to find.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    try:
        return _dispatch(*arguments)
    except BrokenPipeError:  # as after `| head`; the flush at exit must not fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (RunError, OSError, MemoryError) as error:
        console.complain(describe(error))
        return getattr(error, "exit_status", 1)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def parser_of(command: str) -> Parser:
    parser = Parser(command, COMMANDS[command])
    importlib.import_module(f"workflow.cli.{command}").add_arguments(parser)
    return parser


def _dispatch(name: str = "--help", *words: str) -> int:
    if name in COMMANDS:
        options = parser_of(name).read(words)
        answer: Answer = importlib.import_module(f"workflow.cli.{name}").answer(options)
        show(answer, as_json=options.json)
        return answer.exit_status
    if name in WORKFLOWS:
        from luigi.cmdline import luigi_run

        importlib.import_module("workflow").register()
        luigi_run([name, *words])  # it exits
    elif name in ("--help", "-h", "help"):
        if words:
            return _dispatch(words[0], "--help")
        print(_overview(), flush=True)
    elif name == "--version":
        from importlib.metadata import version

        print(f"alsoliked {version('alsoliked')}")
    else:
        known = {choice.lower(): choice for choice in [*COMMANDS, *WORKFLOWS]}
        near = difflib.get_close_matches(name.lower(), known, 1)
        advice = f"Did you mean {known[near[0]]}?" if near else "See alsoliked --help."
        raise UsageError(f"There is no command or workflow {name!r}. {advice}")
    return 0


def _overview() -> str:
    lines = ["usage: alsoliked COMMAND ... | alsoliked WORKFLOW [options]", "", "Workflows"]
    for name, (_, purpose, example) in WORKFLOWS.items():
        out = " --out OUT" * ("--source" in example)
        lines += [f"  {name:<20}{purpose}", f"      alsoliked {name} {example}{out}"]
    return "\n".join(
        [
            *lines,
            "",
            "Commands",
            *(f"  {name:<20}{purpose}" for name, purpose in COMMANDS.items()),
            "",
            "`alsoliked NAME --help` lists the options of a workflow or a command.",
            "`alsoliked WORKFLOW` is short for `luigi --module workflow WORKFLOW`.",
            "A source and OUT may be local, s3://, hdfs:// or webhdfs://.",
        ]
    )
