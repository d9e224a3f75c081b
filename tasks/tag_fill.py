"""Filling short lists of related items with items that carry the same tags."""

from mr.records import ReadOptions
from mr.related.measures import method_for
from mr.tags.schemas import ASSIGNMENTS
from tasks.related import ListMaker, PairSimilarities, UserPostings
from tasks.run import Run
from tasks.step import Step
from tasks.tags import DistinctAssignments, ParseAssignments, TaggedItems, TagVocabulary


class FillAssignments(DistinctAssignments):
    """Each user's (item, tag) assignments, which a published version has no use for."""

    keeps = ()


class ItemsByTag(Step):
    """A (tag, item) row for each assignment."""

    job = "mr.tags.items_by_tag:ItemsByTagJob"


class TagPostings(UserPostings):
    """Each tag's items, with how often they got it."""

    keeps = ()


class TagSimilarities(PairSimilarities):
    """Each item's best candidates, by the cosine of their tags' BM25 weights."""

    keeps = ()


def items_by_tag(run: Run) -> Step:
    source = run.sources["tags"]
    rows = ParseAssignments.of(run, source=source, schema=ASSIGNMENTS, read_options=ReadOptions())
    ids = {"items": TaggedItems.of(run, rows=rows), "tags": TagVocabulary.of(run, rows=rows)}
    return ItemsByTag.of(run, assignments=FillAssignments.of(run, rows=rows, **ids), **ids)


def tag_fill(maker: ListMaker) -> Step:
    run, items = maker.run, maker.ratings.items
    rows = items.upstream["more_rows"]
    postings = TagPostings.of(run, rows=rows, items=items, repeats="sum", scale="none")
    inputs = maker.inputs() | {"postings": postings, "origin": "tags"}
    return TagSimilarities.of(run, **inputs, **vars(method_for("bm25", 1)))
