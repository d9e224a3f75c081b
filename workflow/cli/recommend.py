"""Items for one user."""

from argparse import Namespace
from typing import Any

from tasks.console import counted
from tasks.published import all_published
from workflow.cli.arguments import Parser, count
from workflow.cli.output import Answer, Heading, table
from workflow.lookups.recommendations import RECOMMENDERS, recommendations

_CAUSES_SHOWN = 3


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    parser.add_argument("user", metavar="USER", help="a user's id")
    parser.add_argument("--top", type=count, metavar="N", help="how many; by default the run's")
    parser.add_argument("--measure", metavar="NAME", help="which of TagRecommendations' measures")
    parser.epilog = "Example: alsoliked recommend out 2 --top 10"


def answer(options: Namespace) -> Answer:
    versions = all_published(options.out, options.workflow, among=RECOMMENDERS)
    found = recommendations(versions, options.user, options.top, options.measure)
    picks, own = found["recommendations"], counted(found["items"], "item")
    lines: list[str] = [Heading(f"For user {options.user}, who has {own}, by {found['measure']}")]
    if not picks:
        return Answer(found, [*lines, "Nothing: the user's items lead to no other item."])
    columns = ["rank", "score", "id", *["name"] * any(p["name"] != p["id"] for p in picks)]
    rows = [[*(pick[key] for key in columns), _causes(pick["because"])] for pick in picks]
    return Answer(found, lines + table([*columns, "because of"], rows))


def _causes(causes: list[dict[str, Any]]) -> str:
    more = len(causes) - _CAUSES_SHOWN
    shown = ", ".join(cause["name"] for cause in causes[:_CAUSES_SHOWN])
    return f"{shown} and {more:,} more" if more > 0 else shown
