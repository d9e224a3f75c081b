"""One HTML file about all that OUT has published."""

from argparse import Namespace

from tasks.published import all_published
from workflow.cli.arguments import Parser, count
from workflow.cli.output import Answer
from workflow.report import write_report
from workflow.report.limits import DEFAULT_USERS, Limits


def add_arguments(parser: Parser) -> None:
    usual = Limits()
    parser.add_out()
    parser.add_argument("--to", metavar="FILE", help="where to write it, if not OUT/report.html")
    parser.add_argument(
        "--users", action="store_true", help="include users' ids and their recommendations"
    )
    for flag, default, purpose in (
        ("--max-items", usual.items, "keep the N most popular items"),
        ("--max-users", DEFAULT_USERS, "with --users, keep the N most active"),
        ("--top", usual.top, "keep the first N of each list"),
    ):
        described = f"{purpose} (default {default})"
        parser.add_argument(flag, type=count, default=default, metavar="N", help=described)


def answer(options: Namespace) -> Answer:
    limits = Limits(options.max_items, options.top, options.max_users if options.users else 0)
    path, notes = write_report(all_published(options.out, options.workflow), options.to, limits)
    return Answer({"report": path.url, "notes": notes}, [f"Wrote {path}", *notes])
