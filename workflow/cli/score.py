"""The seven tag scores of one user and one item."""

from argparse import Namespace

from tasks.published import one_published
from workflow.cli.arguments import Parser
from workflow.cli.output import Answer, Heading, table
from workflow.lookups.tags import WORKFLOW, TagSite


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    parser.add_argument("--user", required=True, help="a user's id")
    parser.add_argument("--item", required=True, help="an item's id or name")
    parser.add_argument("--with-tags", action="store_true", help="add the shared tags to --json")
    parser.epilog = "Example: alsoliked score out --user 8 --item 1"


def answer(options: Namespace) -> Answer:
    site = TagSite(one_published(options.out, options.workflow, among=[WORKFLOW]))
    pair = site.pair(options.user, options.item)
    scores, shared = pair["scores"], pair["shared_tags"]
    tagged = "already tagged, so in no list" if pair["tagged"] else "not tagged yet"
    lines = [
        Heading(f"User {options.user} and item {pair['item']}: {tagged}"),
        *table(["measure", "score"], scores.items(), decimals=6),
        "",
    ]
    if shared:
        rows = [[tag[key] for key in ("name", *scores)] for tag in shared]
        lines += table(["shared tag", *scores], rows, decimals=6)
    else:
        lines.append("They share no tag.")
    return Answer(scores | {"shared_tags": shared} if options.with_tags else scores, lines)
