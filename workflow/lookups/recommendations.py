"""A user's top unseen items from related lists, each with the user's items that led to it."""

from typing import Any

import numpy as np

from mr.columns import take, to_numpy
from mr.errors import MissingInputError, UsageError
from tasks.published import Published
from workflow.lookups.lists import Lists
from workflow.lookups.ranking import best_first
from workflow.lookups.rows import texts, whole
from workflow.lookups.tags import WORKFLOW as FROM_TAGS
from workflow.lookups.tags import TagSite

RECOMMENDERS = ("RecommendItems", "RelatedArtists", "RelatedItems", FROM_TAGS)


def recommendations(
    versions: list[Published], user: str, top: int | None, measure: str | None
) -> dict[str, Any]:
    """From the one of `versions` that knows the user."""
    found = {}
    for published in versions:
        if published.workflow not in RECOMMENDERS:
            raise UsageError(f"{published.workflow} recommends nothing to users.")
        if published.workflow == FROM_TAGS:
            answer = TagSite(published).recommendations(user, top, measure)
        else:
            answer = from_related_lists(Lists(published), user, top, measure)
        if answer:
            found[published.workflow] = published.identity() | {"user": user} | answer
    if not found:
        names = " or ".join(published.workflow for published in versions)
        raise MissingInputError(f"There is no user {user!r} in {names}.")
    if len(found) > 1:
        raise UsageError(f"{' and '.join(found)} know {user!r}. Choose one with --workflow.")
    return next(iter(found.values()))


def from_related_lists(
    lists: Lists, user: str, top: int | None, measure: str | None
) -> dict[str, Any] | None:
    """An item's score is the sum of its scores in the lists of the user's items."""
    if measure not in (None, lists.method.measure):
        raise UsageError(f"These lists were made with {lists.method.measure}, not {measure}.")
    own = lists.seen.of_user(user)
    if own is None:
        return None
    catalogue = lists.catalogue
    rows = lists.rows(take(catalogue.ids, own).to_pylist())
    owners, others = (catalogue.places(texts(rows[name])) for name in ("item", "related_item"))
    scores = to_numpy(whole(rows["score"]))
    unseen = np.flatnonzero(~np.isin(others, own))
    candidates, codes = np.unique(others[unseen], return_inverse=True)
    totals = np.bincount(codes, scores[unseen], len(candidates))

    def described(place: int, score: float) -> dict[str, Any]:
        item = catalogue[place]
        return {"id": item.id, "name": item.name, "score": float(score)}

    def causes(code: int) -> list[dict[str, Any]]:
        entries = unseen[codes == code]
        order = best_first(scores[entries], owners[entries])
        return [described(owners[entry], scores[entry]) for entry in entries[order]]

    picks = [
        {"rank": rank, **described(candidates[code], totals[code]), "because": causes(code)}
        for rank, code in enumerate(best_first(totals, candidates)[: top or lists.top], 1)
    ]
    return {"items": len(own), "measure": lists.method.measure, "recommendations": picks}
