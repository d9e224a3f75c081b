"""`alsoliked rollback OUT`."""

from argparse import Namespace

from tasks.published import one_published
from tasks.rollback import lift, roll_back
from workflow.cli.arguments import Parser
from workflow.cli.output import Answer


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--to", metavar="VERSION", help="by default the one before the published")
    choice.add_argument("--lift", action="store_true", help="publish the newest version again")


def answer(options: Namespace) -> Answer:
    places = one_published(options.out, options.workflow).places
    version = lift(places) if options.lift else roll_back(places, options.to)
    lines = [f"{places.workflow}: version {version.id} is published again."]
    if not options.lift:
        lines.append("It stays until the inputs or options change, or until rollback --lift.")
    lines.append("A database follows with its next export.")
    data = {"workflow": places.workflow, "version": version.id, "holds": not options.lift}
    return Answer(data, lines)
