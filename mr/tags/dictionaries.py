"""The global dictionaries. Later steps know an item or a tag by its place among the sorted ids."""

from mr.arrays import ArrayFile
from mr.columns import Texts
from mr.job import BlockJob
from mr.records import Manifest, Part
from mr.related.item_counts import ItemCountsJob
from mr.tags.folding import folded


class TaggedItemsJob(ItemCountsJob):
    def canonical(self, ids: Texts) -> tuple[Texts, list[Part]]:
        return ids, []


class TagVocabularyJob(ItemCountsJob):
    role = "tag"

    def canonical(self, ids: Texts) -> tuple[Texts, list[Part]]:
        return folded(ids), []


def dictionary(job: BlockJob, step: Manifest) -> ArrayFile:
    return job.read(step.part("items").pieces["items"])


def size_of(step: Manifest) -> int:
    return int(step.part("items").facts["count"])
