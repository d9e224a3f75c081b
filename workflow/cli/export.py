"""`alsoliked export OUT URL`."""

from argparse import Namespace

from tasks import console
from tasks.database_url import PASSWORD_VARIABLE, Address
from tasks.published import all_published
from workflow.cli.arguments import Parser
from workflow.cli.output import Answer, table


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    parser.add_argument(
        "url", metavar="URL", help="sqlite:///FILE, postgresql://.. or mongodb://.."
    )
    parser.add_argument("--prefix", default="", help="put this before each table's name")
    parser.add_argument("--replace", action="store_true", help="replace tables that no export made")
    parser.epilog = f"A password may be in the URL, or better in ${PASSWORD_VARIABLE}."


def answer(options: Namespace) -> Answer:
    from tasks.export import export

    address, results = Address.parse(options.url), all_published(options.out, options.workflow)
    with console.progress("Export", f"to {address}") as advance:
        tables = export(results, address, options.prefix, replace=options.replace, advance=advance)
    data = [
        {"table": each.name, "rows": each.rows, "indexes": each.indexed, "version": each.version}
        for each in tables
    ]
    rows = [(each.name, each.rows, ", ".join(each.indexed), each.version) for each in tables]
    return Answer(data, table(["table", "rows", "indexes", "version"], rows))
