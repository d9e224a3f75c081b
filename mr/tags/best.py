"""The kernel that keeps each user's best items."""

from mr.kernels.jit import kernel
from mr.kernels.top_lists import TopLists, offer
from mr.tags.assignments import Assignments
from mr.tags.blocks import Block, Carriers, clear, contenders, fill, plan_visits
from mr.tags.lanes import LANES, lowest_lane
from mr.tags.profiles import Weighted


@kernel
def keep_best(
    block: Block,
    users: Weighted,
    own: Assignments,
    start: int,
    stop: int,
    items: Weighted,
    carriers: Carriers,
    lists: TopLists,
) -> None:
    """Offer `items` to the lists of the user profiles from `start` to `stop`."""
    for first in range(start, stop, LANES):
        last = min(first + LANES, stop)
        used = fill(block, users, own, first, last, lists.floors)
        for item in block.visits[: plan_visits(block, used, carriers)]:
            lanes = contenders(block, items, item)
            while lanes:
                lane = lowest_lane(lanes)
                lanes &= lanes - 1
                user = first + lane
                score = block.sums[lane] / (users.divisors[user] * items.divisors[item])
                offer(lists, user, score, 0, items.owners[item])
                block.bars[lane] = lists.floors[user] * users.divisors[user]
        clear(block, used, users, own, first, last)
