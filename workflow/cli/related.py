"""The list of one item or page."""

from argparse import Namespace

from tasks.console import counted
from workflow.cli.arguments import Parser, count
from workflow.cli.output import Answer, Heading, table
from workflow.lookups.lists import find_item


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    parser.add_argument("item", metavar="ITEM", help="an id, or a name in any case")
    parser.add_argument("--top", type=count, metavar="N", help="print only the first N")
    parser.epilog = 'Example: alsoliked related out "the cure"'


def answer(options: Namespace) -> Answer:
    lists, item = find_item(options.out, options.item, options.workflow)
    rows, measure, user = lists.of(item)[: options.top], lists.method.measure, lists.wording.user
    lines: list[str] = [Heading(f"{item}: {counted(item.users, user)}")]
    if rows:
        mixed = any(row.get("origin", measure) != measure for row in rows)
        hidden = ["rank", "id", "name", *["origin"] * (not mixed)]
        titles = {"score": "score" if mixed else measure, "common_users": f"common {user}s"}
        columns = ["rank", *(key for key in rows[0] if key not in hidden), "id"]
        columns += ["name"] * any(row["name"] != row["id"] for row in rows)
        cells = [[row[key] for key in columns] for row in rows]
        lines += table([titles.get(key, key) for key in columns], cells)
    else:
        lines.append(lists.why_no_list(item))
    if item.id == options.item != item.name:
        namesakes = [other for other in lists.catalogue.named(item.id) if other != item]
        lines += [f"{item.id!r} is also a name: see id {other.id}." for other in namesakes[:3]]
    data = lists.published.identity() | {"measure": measure, "item": item.facts(), "related": rows}
    return Answer(data, lines)
