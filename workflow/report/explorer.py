"""The items that a report can search, and their lists."""

from typing import Any

import numpy as np

from mr.columns import encode, take, to_numpy
from workflow.lookups.lists import Lists
from workflow.lookups.rows import texts, whole
from workflow.report.entries import entries_of, names_unless_ids
from workflow.report.limits import Limits


def explorer_of(lists: Lists, limits: Limits) -> dict[str, Any]:
    """Items with a list come first, by popularity. After the kept ones come those they list."""
    catalogue, noun = lists.catalogue, lists.wording.item
    order = np.lexsort((-catalogue.users, catalogue.list_sizes == 0))
    order = order[(catalogue.users[order] > 0) | (catalogue.list_sizes[order] > 0)]
    if noun == "page":  # the URL of one that few saw may name its visitor, or be a secret link
        order = order[catalogue.list_sizes[order] > 0]
    kept = order[: limits.items]
    owners = take(catalogue.ids, kept)
    entries = entries_of(lists.rows(owners.to_pylist()), owners, limits.top)
    others = catalogue.places(texts(entries.rows["related_item"]))
    shown = np.concatenate([kept, np.setdiff1d(others, kept)])
    numbers = np.empty(len(catalogue.ids), np.int64)
    numbers[shown] = np.arange(len(shown))

    notes, covered = [], np.count_nonzero(catalogue.list_sizes)
    if covered > len(kept):
        notes.append(
            f"Of {covered:,} {noun}s with a list, this report keeps the {len(kept):,} most "
            "popular (--max-items)."
        )
    elif len(order) > len(kept):
        notes.append(
            f"This report keeps every list, but of {len(order) - covered:,} {noun}s without one "
            f"only the {len(kept) - covered:,} most popular (--max-items)."
        )
    if entries.were_cut:
        notes.append(limits.note_on_top())

    ids = take(catalogue.ids, shown)
    explorer = lists.wording._asdict() | {
        "measure": lists.method.measure,
        "minCommon": lists.least_common,
        "notes": notes,
        "ids": ids.to_pylist(),
        "names": names_unless_ids(ids, take(catalogue.names, shown)),
        "users": catalogue.users[shown].tolist(),
        "sizes": catalogue.list_sizes[shown].tolist(),
        "offsets": entries.offsets.tolist(),
        "others": numbers[others].tolist(),
        "scores": entries.scores(),
        "common": to_numpy(whole(entries.rows["common_users"])).tolist(),
    }
    if "lift" in entries.rows.column_names:
        explorer["lifts"] = to_numpy(whole(entries.rows["lift"])).round(2).tolist()
    if "origin" in entries.rows.column_names:
        codes, origins = encode(texts(entries.rows["origin"]))
        explorer |= {"origins": codes.tolist(), "originNames": origins.to_pylist()}
    return explorer
