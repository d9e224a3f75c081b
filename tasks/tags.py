"""Tag recommendations: parsing, the seventeen MapReduces, and the lists with their names."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from mr.records import ReadOptions, Source
from mr.tags.measures import MEASURES, Bm25, Scaling
from mr.tags.schemas import ASSIGNMENTS
from tasks.parse import ParseTable
from tasks.run import Run
from tasks.step import Step


class ParseAssignments(ParseTable):
    """(user, item, tag) rows, in buckets of users."""


class TaggedItems(Step):
    """All item ids."""

    job = "mr.tags.dictionaries:TaggedItemsJob"


class TagVocabulary(Step):
    """All tags, whatever their case and outer spaces."""

    job = "mr.tags.dictionaries:TagVocabularyJob"


class DistinctAssignments(Step):
    """Each user's (item, tag) assignments, once each."""

    job = "mr.tags.assignments:DistinctAssignmentsJob"
    keeps: ClassVar[tuple[str, ...]] = ("assignments", "users")


class PerFold(Step):
    """A step that an evaluation has once for each fold."""

    @property
    def label(self) -> str:
        folds = [step.settings["fold"] for step in self.lineage() if "fold" in step.settings]
        return super().label + "".join(f" (fold {fold + 1})" for fold in folds)


class _ProfileSizes(PerFold):
    job = "mr.tags.sizes:ProfileSizesJob"
    keeps = ("totals",)


class _Norms(Step):
    job = "mr.tags.norms:NormsJob"


class _BestItems(Step):
    job = "mr.tags.products:BestItemsJob"


class UserTagCounts(PerFold):
    """1: tf_u(t), the assignments of each tag by each user."""

    job = "mr.tags.tag_counts:UserTagCountsJob"
    keeps = ("profiles",)


class ItemTagCounts(PerFold):
    """2: tf_i(t), the assignments of each tag to each item."""

    job = "mr.tags.tag_counts:ItemTagCountsJob"
    keeps = ("profiles",)


class UserProfileSizes(_ProfileSizes):
    """3: |u|, the number of users, and the users of each tag."""


class ItemProfileSizes(_ProfileSizes):
    """4: |i|, the number of items, and the items of each tag."""


class UserTfSums(_BestItems):
    """5: tf_u, the user's counts of the shared tags."""


class ItemTfSums(_BestItems):
    """6: tf_i, the item's counts of the shared tags."""


class TfCosines(_BestItems):
    """7: cos_tf, the dot products of counts over their norms."""


class UserTfNorms(_Norms):
    """8: the norms of users' counts."""


class ItemTfNorms(_Norms):
    """9: the norms of items' counts."""


class TfIdfCosines(_BestItems):
    """10: cos_tfidf, the dot products of TF-IDF weights over their norms."""


class UserTfIdfNorms(_Norms):
    """11: the norms of users' TF-IDF weights."""


class ItemTfIdfNorms(_Norms):
    """12: the norms of items' TF-IDF weights."""


class UserBm25Sums(_BestItems):
    """13: bm25_u, the user's BM25 weights of the shared tags."""


class ItemBm25Sums(_BestItems):
    """14: bm25_i, the item's BM25 weights of the shared tags."""


class Bm25Cosines(_BestItems):
    """15: cos_bm25, the dot products of BM25 weights over their norms."""


class UserBm25Norms(_Norms):
    """16: the norms of users' BM25 weights."""


class ItemBm25Norms(_Norms):
    """17: the norms of items' BM25 weights."""


class NamedLists(Step):
    """A result file for each measure."""

    job = "mr.tags.named_lists:NamedListsJob"
    keeps = ("tagged_items.parquet", "vocabulary")


_SCORES = {
    "tf_u": UserTfSums,
    "tf_i": ItemTfSums,
    "cos_tf": TfCosines,
    "cos_tfidf": TfIdfCosines,
    "bm25_u": UserBm25Sums,
    "bm25_i": ItemBm25Sums,
    "cos_bm25": Bm25Cosines,
}
_SIZES = {"user": UserProfileSizes, "item": ItemProfileSizes}
_NORMS = {
    "user": {"tf": UserTfNorms, "tfidf": UserTfIdfNorms, "bm25": UserBm25Norms},
    "item": {"tf": ItemTfNorms, "tfidf": ItemTfIdfNorms, "bm25": ItemBm25Norms},
}


class Tagging(NamedTuple):
    items: Step
    tags: Step
    assignments: Step


def read_tagging(run: Run, source: Source, options: ReadOptions) -> Tagging:
    rows = ParseAssignments.of(run, source=source, schema=ASSIGNMENTS, read_options=options)
    items, tags = TaggedItems.of(run, rows=rows), TagVocabulary.of(run, rows=rows)
    return Tagging(items, tags, DistinctAssignments.of(run, rows=rows, items=items, tags=tags))


def tag_counts(run: Run, tagging: Tagging, side: str) -> Step:
    """The profiles of each "user" or "item", which `mr.tags.profiles.Side` reads."""
    if side == "user":
        return UserTagCounts.of(run, assignments=tagging.assignments)
    return ItemTagCounts.of(run, assignments=tagging.assignments, items=tagging.items)


def profile_inputs(run: Run, tagging: Tagging, side: str, scaling: Scaling) -> dict[str, Step]:
    """The counts of one side, and their sizes if the weighting uses them."""
    counts = tag_counts(run, tagging, side)
    sizes = {"sizes": _SIZES[side].of(run, counts=counts)} if scaling.needs_sizes else {}
    return {"counts": counts, **sizes}


def best_items(run: Run, tagging: Tagging, measure: str, top: int, bm25: Bm25) -> Step:
    inputs: dict[str, Any] = {}
    for side, scaling in MEASURES[measure]._asdict().items():
        steps = profile_inputs(run, tagging, side, scaling)
        shape = {"bm25": bm25} if scaling.weighting == "bm25" else {}
        if scaling.divisor == "norm":
            norms = _NORMS[side][scaling.weighting]
            steps["norms"] = norms.of(run, weighting=scaling.weighting, **steps, **shape)
        inputs |= {f"{side}_{name}": step for name, step in steps.items()} | shape
    return _SCORES[measure].of(
        run, assignments=tagging.assignments, measure=measure, top=top, **inputs
    )


def tag_lists(run: Run, tagging: Tagging, measures: Sequence[str], top: int, bm25: Bm25) -> Step:
    return NamedLists.of(
        run,
        **{measure: best_items(run, tagging, measure, top, bm25) for measure in measures},
        items=tagging.items,
        tags=tagging.tags,
        names=run.sources["names"],
        tag_names=run.sources["tag_names"],
        measures=list(measures),
        assignments=tagging.assignments,
        top=top,  # these two are recorded for look-ups
        bm25=bm25,
    )
