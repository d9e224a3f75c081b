"""Why one item is, or is not, in another's list."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mr.columns import Array, texts_of
from mr.related.measures import MEASURES, TAGS, Method, method_for
from tasks.console import counted
from workflow.lookups.catalogue import Item
from workflow.lookups.lists import Lists
from workflow.lookups.neighbourhood import Neighbourhood

_ANY_PAIR = "ochiai"  # it is positive for every pair with a common user
_NO_WORKING = dict.fromkeys(["correlation", "interval", "similarity", "shrinkage", "score"])


class Reason(NamedTuple):
    code: str
    text: str


class Explanation:
    """`reasons` are all that keep the pair out, and a run with `options` as well would list it."""

    def __init__(self, lists: Lists, item: Item, other: Item) -> None:
        self.lists, self.item, self.other = lists, item, other
        self._around, self._rows = Neighbourhood(lists, item), lists.of(item)
        self._stored = next((row for row in self._rows if row["id"] == other.id), None)
        self._eased = [row for row in self._rows if row.get("origin") == "ease"]
        self._user, self._fill = lists.wording.user, lists.methods.get("fill")
        by_tags = self._fill if self._fill and self._fill.measure == TAGS else None
        if by_tags:  # its rows can only be looked up
            self._fill = None
        self.method = lists.methods["weights" if self._eased else "candidates"]
        self.common = self._around.common(self.method, other)
        self.rank: int | None = self._stored["rank"] if self._stored else None
        self.reasons: list[Reason] = []
        self.options: dict[str, Any] = {}
        self.is_fill = bool(self._stored) and not self._qualifies(self.method)
        if self.is_fill:
            self.method = self._fill or by_tags or self.method
        self.working = self._working(self.method)
        if not self._stored:
            self._find_reasons()

    def facts(self) -> dict[str, Any]:
        return self.lists.published.identity() | {
            "item": self.item.facts(),
            "other": self.other.facts(),
            "measure": self.method.measure,
            "fill": self.is_fill,
            "all_users": self._around.all_users,
            "common_users": self.common,
            **self.working,
            "listed": bool(self._stored),
            "rank": self.rank,
            "reasons": [reason._asdict() for reason in self.reasons],
            "options": [str(word) for option in self.options.items() for word in option],
        }

    def _working(self, method: Method) -> dict[str, Any]:
        if method.measure == "ease":  # a weight depends on all other items, so it is only looked up
            row = self._stored if self._stored in self._eased else None
            return _NO_WORKING | {"score": row and row["score"]}
        if method.measure == TAGS:
            return _NO_WORKING | {"score": self._stored and self._stored["score"]}
        if self.common < MEASURES[method.measure].defined_from:
            return dict(_NO_WORKING)
        lift = {"lift": self._around.lift(self.other, method)} if self.lists.above_chance else {}
        return _NO_WORKING | self._around.working(method, self.other) | lift

    def _qualifies(self, method: Method) -> bool:
        return self.common >= method.min_common and (self._working(method)["score"] or 0) > 0

    def _because(self, code: str, text: str) -> None:
        self.reasons.append(Reason(code, text))

    def _find_reasons(self) -> None:
        if self.item == self.other:
            self.common = self.item.users
            return self._because(
                "itself", f"A list never holds the {self.lists.wording.item} itself."
            )
        listable = np.ones(len(self.lists.catalogue.ids), bool)
        for option, barred in self.lists.barred().items():
            listable &= ~barred
            if barred[self.other.place]:
                place = {"block": "in", "allow": "missing from"}[option]
                self._because(option, f"{self.other} is {place} the --{option} file.")
        listable[self.other.place] = True
        if not self.common:
            drawn = ", among the items that --max-user-items draws" * self.lists.is_capped
            return self._because("no_common_users", f"No {self._user} has both{drawn}.")
        if self._eased:
            return self._judge_by_ease(listable)
        return self._judge(listable)

    def _judge(self, listable: Array) -> None:
        method = wanted = self.method
        least, defined_from = method.min_common, MEASURES[method.measure].defined_from
        if self.common < least:
            self._too_few(max(least * (self.common >= defined_from), defined_from))
            wanted = replace(method, min_common=self.common)
        if not (self.working["score"] or 0) > 0:
            if self.common >= defined_from:
                self._because(*self._not_positive())
            if self.lists.above_chance:
                return None
            rescue = "correlation" if (self.working["correlation"] or 0) > 0 else _ANY_PAIR
            wanted = method_for(rescue, min(least, self.common), method.shrink)

        if wanted != method and self._fill and self._qualifies(self._fill):
            return self._place_in_fill(self._around.ranking(method, listable), listable)
        if wanted.measure != method.measure:
            self.options["--measure"] = wanted.measure
        if wanted != method:
            self.options["--min-common"] = wanted.min_common
        return self._place(self._around.ranking(wanted, listable), "It")

    def _too_few(self, needed: int) -> None:
        rule = "--min-common asks for"
        if self.common < MEASURES[self.method.measure].defined_from:
            rule = f"{self.method.measure} is defined from"
        self._because(
            "too_few_common_users",
            f"They have {counted(self.common, self._user)} in common, and {rule} {needed:,}.",
        )

    def _not_positive(self) -> Reason:
        r, users = self.working["correlation"], f"common {self._user}s"
        if self.lists.above_chance or self.method.measure == "llr":
            return Reason("by_chance", f"They have no more {users} than chance would give them.")
        if not MEASURES[self.method.measure].needs_variance:
            return Reason("not_positive", f"Their {self.method.measure} score is not positive.")
        if r is None:
            return Reason("constant", f"All the {users} gave one of the two the same value.")
        if r <= 0:
            return Reason("not_positive", f"Their correlation, {r:.4f}, is not positive.")
        return Reason("uncertain", "The correlation's interval reaches zero: it could be chance.")

    def _judge_by_ease(self, listable: Array) -> None:
        catalogue, most = self.lists.catalogue, self.lists.published.settings("CommonUsers")["most"]
        popularity = (
            np.argsort(-catalogue.users, kind="stable").tolist().index(self.other.place) + 1
        )
        is_full = len(self._eased) == self.lists.top
        if self.common < self.method.min_common:
            self._too_few(self.method.min_common)
            self.options["--min-common"] = self.common
        if popularity > most:
            self._because(
                "outside_ease",
                f"ease weighs the {most:,} most popular items, and it is number {popularity:,}.",
            )
            self.options["--ease-items"] = popularity
        if not self.reasons and is_full:
            self._because(
                "below_top",
                f"Its weight is below the last of the list, {self._eased[-1]['score']:.4f}. No "
                "lower weights are stored; a higher --top lists it if its weight is positive.",
            )
        elif not self.reasons:
            self._because(
                "not_positive", "Its weight is not positive: other items explain the pair."
            )
        if not is_full and self._fill and self._qualifies(self._fill):
            self.options.clear()
            eased = catalogue.places(texts_of(row["id"] for row in self._eased))
            self._place_in_fill(eased, listable)

    def _place_in_fill(self, leading: Array, listable: Array) -> None:
        assert self._fill
        filling = self._around.ranking(self._fill, listable)
        self._place(np.concatenate([leading, filling[~np.isin(filling, leading)]]), "As a fill, it")

    def _place(self, ranking: Array, subject: str) -> None:
        rank = int(np.flatnonzero(ranking == self.other.place)[0]) + 1
        if not self.reasons:
            self.rank = rank
        if rank > self.lists.top:
            if not self.options:
                verb = "ranks" if self.rank else "would rank"
                cut = f"--top keeps {self.lists.top:,}"
                self._because("below_top", f"{subject} {verb} number {rank:,}, and {cut}.")
            self.options["--top"] = rank
