"""From the distinct targets of requests to pages."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.also_viewed.rules import ViewRules
from mr.columns import (
    Array,
    Texts,
    encode,
    offsets_of,
    take,
    text_buffers,
    text_scalar,
    to_arrow,
    to_numpy,
)
from mr.kernels.spans import copy_spans
from mr.tables.cells import holds, is_empty, matches

_LOGIN_IN_URL = r"(?i)^(https?://)[^/?#]*@"
_EMAIL_VALUE = r"=[\w.+%-]+(@|%40)[\w-]+(\.[\w-]+)*\.[a-z]{2,}$"


def pages_of(targets: Texts, rules: ViewRules) -> tuple[Texts, dict[str, Array]]:
    """Each target's page, and by reason the targets that are discarded."""
    addressed = to_numpy(pc.starts_with(targets, "/"))
    if not addressed.all():  # a proxy is asked for whole URLs
        addressed = matches(targets, r"(?i)^(/|https?://)")
        targets = pc.replace_substring_regex(targets, _LOGIN_IN_URL, r"\1")
    paths, queries = _cut_at(_cut_at(targets, "#")[0] if holds(targets, "#") else targets, "?")
    if rules.query != "keep" and holds(paths, ";"):  # as in Java's /cart;jsessionid=1F2E
        before, after = _cut_at(paths, ";")
        paths = _joined(before, ";", _without_parameters(after, ";", rules))
    if rules.query == "clean":
        queries = pc.replace_substring(queries, "&amp;", "&") if holds(queries, ";") else queries
        queries = _without_parameters(queries, "&;", rules)
    pages = paths if rules.query == "drop" else _joined(paths, "?", queries)

    discards = {"target": ~addressed}
    if rules.assets:
        extensions = "|".join(map(re.escape, rules.assets))
        discards["asset"] = matches(paths, rf"(?i)\.({extensions})(;[^/]*)?$")
    if rules.url_pattern:
        discards["pattern"] = ~matches(pages, rules.url_pattern)
    return pages, discards


def _without_parameters(texts: Texts, separators: str, rules: ViewRules) -> Texts:
    """Each text is a list of parameters, each of which may be a list by the next separator."""
    lists = pc.split_pattern(texts, separators[0])
    codes, parameters = encode(lists.flatten())
    if separators[1:] and holds(parameters, separators[1]):
        parameters = _without_parameters(parameters, separators[1:], rules)
        unwanted = is_empty(parameters)
    else:
        unwanted = is_empty(parameters) | _dropped(parameters, rules)
    kept = ~unwanted[codes]
    offsets = offsets_of(kept)[to_numpy(lists.offsets)]
    remaining = pa.LargeListArray.from_arrays(to_arrow(offsets), take(parameters, codes[kept]))
    return pc.binary_join(remaining, text_scalar(separators[0]))


def _dropped(parameters: Texts, rules: ViewRules) -> Array:
    if not rules.drop_parameters:
        return np.zeros(len(parameters), bool)
    names = _any_name(rules.drop_parameters)
    # A value may be a URL with parameters of its own, as in next=/cart%3Ftoken%3Dabc.
    nested = rf"(\?|%(25)?(3f|26|3b)){names}(=|%(25)?3d)"
    dropped = matches(parameters, rf"(?i)^{names}(=|$)|{nested}|{_EMAIL_VALUE}")
    if rules.keep_parameters:
        dropped &= ~matches(parameters, rf"(?i)^{_any_name(rules.keep_parameters)}(=|$)")
    return dropped


def _any_name(names: list[str]) -> str:
    either = "|".join(map(re.escape, names)).replace(r"\[", r"(\[|%5b)").replace(r"\]", r"(\]|%5d)")
    return "(" + either.replace(r"\*", "[^=]*") + ")"


def _cut_at(texts: Texts, mark: str) -> tuple[Texts, Texts]:
    """What comes before the first mark, and what comes after it."""
    offsets, data = text_buffers(texts)
    starts, stops = offsets[:-1], offsets[1:]
    marks = np.append(np.flatnonzero(data == ord(mark)), len(data))
    cuts = np.minimum(marks[marks.searchsorted(starts)], stops)
    return copy_spans(data, starts, cuts), copy_spans(data, np.minimum(cuts + 1, stops), stops)


def _joined(heads: Texts, mark: str, tails: Texts) -> Texts:
    whole = pc.binary_join_element_wise(heads, tails, text_scalar(mark))
    return pc.if_else(to_arrow(is_empty(tails)), heads, whole)
