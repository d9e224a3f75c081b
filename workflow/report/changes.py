"""What changed since the previous version."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, encode, join_texts, take, to_numpy
from tasks.published import Published
from workflow.lookups.lists import LIST_WORKFLOWS, Lists
from workflow.lookups.rows import texts
from workflow.report.limits import Limits
from workflow.report.steps import plain_settings

_SHOWN_LISTS, _SHOWN_NAMES = 10, 4


def changed_figures(before: Published, now: Published) -> dict[str, Any]:
    """Rows of a name, its old value and its new one."""
    old, new = before.version, now.version
    shared = sorted(old.recipes.keys() & new.recipes.keys())
    pairs = [(plain_settings(old, step), plain_settings(new, step)) for step in shared]
    if now.workflow in LIST_WORKFLOWS:  # what --measure auto chose is in no recipe
        pairs.insert(0, (vars(Lists(before).method), vars(Lists(now).method)))
    settings: dict[str, tuple[str, Any, Any]] = {}
    for row in (row for pair in pairs for row in _differences(*pair)):
        if None not in row:
            settings.setdefault(row[0], row)
    sources = [
        {
            name: digest
            for recipe in v.recipes.values()
            for name, digest in recipe["sources"].items()
        }
        for v in (old, new)
    ]
    return {
        "since": old.created,
        "inputs": [name for name, _, _ in _differences(*sources)],
        "settings": list(settings.values()),
        "counters": _differences(old.counters, new.counters),
    }


def _differences(old: dict[str, Any], new: dict[str, Any]) -> list[tuple[str, Any, Any]]:
    rows = [(name, old.get(name), new.get(name)) for name in sorted(old | new)]
    return [row for row in rows if row[1] != row[2]]


def changed_lists(old: Lists, new: Lists, limits: Limits) -> dict[str, Any]:
    """The lists with the most entries that came or went, among the most popular items' lists."""
    catalogues = new.catalogue, old.catalogue
    codes, ids = encode(join_texts([catalogue.ids for catalogue in catalogues]))
    firsts = np.unique(codes, return_index=True)[1]  # the new name and count, if there are any
    names = take(join_texts([catalogue.names for catalogue in catalogues]), firsts)
    users = np.concatenate([catalogue.users for catalogue in catalogues])[firsts]
    listing = np.unique(codes[np.concatenate([c.list_sizes for c in catalogues]) > 0])
    compared = listing[np.argsort(-users[listing], kind="stable")][: limits.items]

    before, after = (_pairs(lists, ids, compared) for lists in (old, new))
    came, went = (
        np.divmod(one[~np.isin(one, other, assume_unique=True)], len(ids))
        for one, other in ((after, before), (before, after))
    )
    moves = np.bincount(np.concatenate([came[0], went[0]]), minlength=len(ids))
    most = compared[np.argsort(-moves[compared], kind="stable")][:_SHOWN_LISTS]
    had, have = (np.unique(pairs // len(ids)) for pairs in (before, after))

    def side(owners: Array, others: Array, item: int) -> dict[str, Any]:
        theirs = others[owners == item]
        return {"count": len(theirs), "names": take(names, theirs[:_SHOWN_NAMES]).to_pylist()}

    return {
        "all": len(listing),
        "compared": len(compared),
        "changed": int(np.count_nonzero(moves)),
        "gained": len(np.setdiff1d(have, had)),
        "lost": len(np.setdiff1d(had, have)),
        "most": [
            {
                "id": ids[item].as_py(),
                "name": names[item].as_py(),
                "came": side(*came, item),
                "went": side(*went, item),
            }
            for item in most[moves[most] > 0].tolist()
        ],
    }


def _pairs(lists: Lists, ids: Texts, owners: Array) -> Array:
    """Each entry of the owners' lists as one number, best first."""
    rows = lists.rows(take(ids, owners).to_pylist())
    owner, other = (
        to_numpy(pc.index_in(texts(rows[column]), value_set=ids)).astype(np.int64)
        for column in ("item", "related_item")
    )
    return owner * len(ids) + other
