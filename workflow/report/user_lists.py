"""Each user's recommendations, with the measures side by side."""

from typing import Any

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, encode, join_texts, take, texts_of
from tasks.published import Published
from workflow.lookups.lists import Lists
from workflow.lookups.rows import rows_of, texts
from workflow.report.entries import entries_of
from workflow.report.limits import Limits

# By workflow: the step that keeps its users, the piece with each one's rows, and what a row is.
_ACTIVITY = {
    "RecommendItems": ("UserPostings", "postings", "item"),
    "TagRecommendations": ("DistinctAssignments", "assignments", "tag assignment"),
}


def user_lists_of(published: Published, limits: Limits) -> dict[str, Any] | None:
    if published.workflow not in _ACTIVITY:
        return None
    if not limits.users:
        return {"notes": ["Users and their recommendations are left out; --users includes them."]}
    step, piece, unit = _ACTIVITY[published.workflow]
    users, activity = _most_active(published, step, piece, limits.users)
    lists = {
        measure: entries_of(rows_of(published.result(file), users.to_pylist()), users, limits.top)
        for measure, file in results_by_measure(published).items()
    }
    ids, names = (
        join_texts([texts(entries.rows[column]) for entries in lists.values()])
        for column in ("item", "name")
    )
    codes, _ = encode(ids)
    items = np.split(codes, np.cumsum([len(entries.rows) for entries in lists.values()])[:-1])

    notes, everyone = [], published.version.kept[step].counters()["users"]
    if everyone > len(users):
        notes.append(
            f"Of {everyone:,} users, this report keeps the {len(users):,} most active "
            "(--max-users)."
        )
    if any(entries.were_cut for entries in lists.values()):
        notes.append(limits.note_on_top())
    return {
        "notes": notes,
        "users": users.to_pylist(),
        "activity": activity.tolist(),
        "unit": unit,
        "names": take(names, np.unique(codes, return_index=True)[1]).to_pylist(),
        "measures": [
            {
                "measure": measure,
                "offsets": entries.offsets.tolist(),
                "items": numbers.tolist(),
                "scores": entries.scores(),
            }
            for (measure, entries), numbers in zip(lists.items(), items, strict=True)
        ],
    }


def results_by_measure(published: Published) -> dict[str, str]:
    if published.workflow == "RecommendItems":
        return {Lists(published).method.measure: "recommended_items.parquet"}
    measures = published.settings("NamedLists")["measures"]
    return {measure: f"tag_recommendations/{measure}.parquet" for measure in measures}


def _most_active(published: Published, step: str, piece: str, count: int) -> tuple[Texts, Array]:
    users, sizes = texts_of([]), np.zeros(0, np.int64)
    for part in published.version.kept[step].of_kind(piece):
        ids, rows = (ArrayFile(published.piece(part.pieces[name])) for name in ("users", piece))
        users = join_texts([users, ids.texts("ids")])
        sizes = np.concatenate([sizes, np.diff(rows.array("offsets")).astype(np.int64)])
        best = np.argsort(-sizes, kind="stable")[:count]
        users, sizes = take(users, best), sizes[best]
    return users, sizes
