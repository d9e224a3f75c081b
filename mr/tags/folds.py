"""One fold of the cross-validation: a fifth of each user's items, with all their tags, held out."""

from collections.abc import Iterator

import numpy as np

from mr.columns import Array, offsets_of
from mr.job import BlockJob
from mr.kernels.grouping import count_codes, gather
from mr.kernels.spans import hash_texts, stirred
from mr.records import Manifest, Part, Piece
from mr.tags.assignments import Assignments, read_assignments
from mr.tags.dictionaries import dictionary
from mr.tags.measures import FOLDS
from mr.tags.profiles import profile_of_entry


class TrainingAssignmentsJob(BlockJob):
    """map     partitions of assignments -> "assignments" that are left, each with what is "held"
                                         ("items", each item's training users; if it is held out)
    reduce  all of those -> "items"
    """

    assignments: Manifest
    items: Manifest
    fold: int
    seed: int

    def splits(self) -> list[list[Part]]:
        return self.shared_out(self.assignments.of_kind("assignments"))

    def map_split(self, split: list[Part]) -> Iterator[Part | tuple[str, Piece]]:
        item_keys = hash_texts(dictionary(self, self.items).texts("ids"))
        trained, tested = np.zeros((2, len(item_keys)), np.int64)
        for part in split:
            rows = read_assignments(self, part)
            user_keys = hash_texts(self.read(part.pieces["users"]).texts("ids"))
            user_keys = stirred(user_keys + np.uint64(self.seed))
            is_first = rows.first_of_item()
            users, items = profile_of_entry(rows.offsets)[is_first], rows.items[is_first]
            held = folds_of(users, user_keys, gather(item_keys, items)) == self.fold
            trained += count_codes(items[~held], len(item_keys))
            tested += count_codes(items[held], len(item_keys))

            left = ~held[np.cumsum(is_first) - 1]
            offsets = offsets_of(left)[rows.offsets]
            training = Assignments(offsets, rows.items[left], rows.tags[left])
            pieces = {
                "assignments": self.write("assignments", training._asdict()),
                "held": self.write("held", {"users": users[held], "items": items[held]}),
            }
            yield Part("assignments", part.key, pieces, facts=part.facts)
        yield "items", self.write("items", {"trained": trained, "tested": tested})

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        totals = {
            name: np.asarray(sum(self.read(piece).array(name) for piece in values))
            for name in ("trained", "tested")
        }
        yield Part("items", pieces={"items": self.write("items", totals)})


def folds_of(users: Array, user_keys: Array, item_keys: Array) -> Array:
    """The fold of each (user, item) pair, where `users` is sorted.

    A user's items are shuffled by a hash and dealt round the folds, from a fold of their own. A
    user's only item is in no fold, as nothing would be left to predict it from.
    """
    sizes = np.bincount(users)
    order = np.lexsort((stirred(gather(user_keys, users) ^ item_keys), users))
    first_folds = (user_keys % np.uint64(FOLDS)).astype(np.int64)
    folds = np.empty(len(users), np.int64)
    folds[order] = (np.arange(len(users)) + (first_folds - offsets_of(sizes)[:-1])[users]) % FOLDS
    return np.where(sizes[users] > 1, folds, -1)
