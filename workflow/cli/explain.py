"""The working of one pair's score, or the reasons why the pair is not listed."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from mr.related.scores import PEARSON_SHRINK
from workflow.cli.arguments import Parser
from workflow.cli.output import Answer, Heading
from workflow.lookups.explanation import Explanation
from workflow.lookups.lists import find_item

_MEANINGS = {
    "cosine": "of the two whole vectors of values",
    "bm25": "cosine of the two BM25-weighted vectors",
    "ochiai": "{n:,} / sqrt({a:,} * {b:,})",
    "jaccard": "{n:,} / ({a:,} + {b:,} - {n:,})",
    "llr": "Dunning's log-likelihood ratio, against chance",
    "probability": "{n:,} / {a:,}",
    "lift": "{n:,} * {everyone:,} / ({a:,} * {b:,})",
}


def add_arguments(parser: Parser) -> None:
    parser.add_out()
    parser.add_argument("item", metavar="ITEM", help="whose list: an id, or a name in any case")
    parser.add_argument("other", metavar="OTHER", help="what is, or is not, in that list")
    parser.epilog = 'Example: alsoliked explain out metallica "iron maiden"'


def answer(options: Namespace) -> Answer:
    lists, item = find_item(options.out, options.item, options.workflow)
    explanation = Explanation(lists, item, lists.catalogue.find(options.other))
    facts = explanation.facts()
    place = f"number {facts['rank']:,}" if facts["listed"] else "not"
    fill = f", as a fill by {facts['measure']}" * facts["fill"]
    lines: list[str] = [Heading(f"{explanation.other} is {place} in the list of {item}{fill}.")]
    steps = list(_working(explanation, facts))
    width = max(len(value) for _, value, _ in steps)
    lines += [f"  {label:<16} {value:>{width}}  {note}".rstrip() for label, value, note in steps]
    lines += [reason.text for reason in explanation.reasons]
    if facts["options"]:
        lines.append(f"To change that, run with: {' '.join(facts['options'])}")
    return Answer(facts, lines)


def _working(explanation: Explanation, facts: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Rows of a label, a figure and where it comes from."""
    n, everyone, measure = facts["common_users"], facts["all_users"], facts["measure"]
    a, b, user = explanation.item.users, explanation.other.users, explanation.lists.wording.user
    counts = {"n": n, "a": a, "b": b, "everyone": everyone}
    yield f"common {user}s", f"{n:,}", f"of {a:,} and {b:,}, among {everyone:,} in all"
    if facts["correlation"] is not None:
        yield "correlation", f"{facts['correlation']:.4f}", f"over the common {user}s"
    if facts["interval"]:
        lower, upper = facts["interval"]
        yield "lower bound", f"{lower:.4f}", f"of the 95% interval, {lower:.4f} to {upper:.4f}"
    if facts["similarity"] is not None and measure in _MEANINGS:
        yield measure, f"{facts['similarity']:.4f}", _MEANINGS[measure].format(**counts)
    if "lift" in facts:
        yield "lift", f"{facts['lift']:.4f}", _MEANINGS["lift"].format(**counts)
    if not (facts["score"] or 0) > 0:
        return
    factors = [f"({n:,} / {n + PEARSON_SHRINK:,})^2 * ln {n:,} / ln {everyone:,}"]
    factors *= measure == "pearson"
    if (shrink := explanation.method.shrink) and measure != "ease":
        factors.append(f"{n:,} / ({n:,} + {shrink:g})")
    note = "the stored weight of ease" * (measure == "ease")
    if factors:
        yield "shrinkage", f"{facts['shrinkage']:.4f}", " * ".join(factors)
        note = f"{'lower bound' if measure == 'pearson' else measure} * shrinkage"
    yield "score", f"{facts['score']:.4f}", note
