"""From well-formed log lines to views, with a count of those that each rule discards."""

from typing import NamedTuple

import numpy as np

from mr.also_viewed.digests import as_keys
from mr.also_viewed.log_fields import AGENT, GOOD, METHOD, TARGET, LogFields
from mr.also_viewed.pages import pages_of
from mr.also_viewed.rules import ViewRules
from mr.columns import Array, Texts, encode, take
from mr.kernels.grouping import gather
from mr.kernels.spans import copy_spans, number_keys, number_spans
from mr.tables.cells import is_empty, matches
from mr.tables.reader import Coded


class Views(NamedTuple):
    visitors: Coded
    pages: Coded
    moments: Array
    discarded: dict[str, int]  # by reason: the first that applies to a line


def find_views(text: Array, fields: LogFields, rules: ViewRules) -> Views:
    """Each rule looks at the distinct texts of the lines that the rules before it left."""
    lines, discarded = np.flatnonzero(fields.verdicts == GOOD), {}

    def discard(reason: str, unwanted: Array) -> Array:
        nonlocal lines
        discarded[reason], lines = int(np.count_nonzero(unwanted)), lines[~unwanted]
        return ~unwanted

    def distinct(field: int, digests: Array) -> tuple[Array, Texts]:
        codes, firsts = number_keys(digests[lines])
        shown = lines[firsts]
        return codes, copy_spans(text, fields.starts[field][shown], fields.stops[field][shown])

    codes, methods = distinct(METHOD, fields.methods)
    discard("method", ~matches(methods, f"^({'|'.join(rules.methods)})$")[codes])
    discard("status", ~_wanted_statuses(rules.statuses)[fields.statuses[lines]])

    codes, targets = number_spans(text, fields.starts[TARGET][lines], fields.stops[TARGET][lines])
    pages, unwanted_targets = pages_of(targets, rules)
    for reason, unwanted in unwanted_targets.items():
        codes = codes[discard(reason, gather(unwanted, codes))]
    if rules.crawlers:
        agent_codes, agents = distinct(AGENT, fields.agents)
        crawlers = matches(agents, f"(?i){rules.crawlers}") & ~is_empty(agents)
        codes = codes[discard("crawler", gather(crawlers, agent_codes))]

    visitor_codes, firsts = number_keys(fields.visitors[0][lines])
    visitors = Coded(visitor_codes, as_keys(fields.visitors.T[lines[firsts]]))
    return Views(visitors, pages_in_use(codes, pages), fields.times[lines], discarded)


def pages_in_use(codes: Array, pages: Texts) -> Coded:
    """The same column, with each page in its dictionary once, and only if some row has it."""
    used = np.zeros(len(pages), bool)
    used[codes] = True
    renumbered = np.zeros(len(pages), np.uint32)
    renumbered[used], distinct = encode(take(pages, np.flatnonzero(used)))
    return Coded(gather(renumbered, codes), distinct)


def _wanted_statuses(statuses: list[str]) -> Array:
    wanted = np.zeros(1000, bool)
    for status in statuses:
        wanted[int(status.replace("x", "0")) : int(status.replace("x", "9")) + 1] = True
    return wanted
