from collections import defaultdict

import pytest

from tests.lookups.support import publish
from tests.related.made_up import lists, random_rows


def test_each_pick_names_the_items_that_led_to_it(space):
    publish(space)
    assert space.alsoliked("recommend", "out", "u3").stdout.splitlines() == [
        "For user u3, who has 3 items, by jaccard",
        "rank   score  id  name       because of",
        "   1  1.1667  3   Sigur Rós  Björk, The Cure",
        "   2  0.6667  5   NIRVANA    Nirvana",
    ]


def test_a_stranger_and_a_user_without_picks(space):
    publish(space)
    outcome = space.alsoliked("recommend", "out", "u9")
    assert (outcome.status, "no user 'u9'" in outcome.error) == (3, True)
    assert "Nothing" in space.alsoliked("recommend", "out", "u6").stdout


def test_a_measure_that_the_lists_were_not_made_with_is_refused(space):
    publish(space)
    assert "jaccard" in space.alsoliked("recommend", "out", "u3", "--measure", "llr").error


@pytest.mark.parametrize("workflow", ["RelatedItems", "RecommendItems"])
@pytest.mark.parametrize("options", [{}, {"max_user_items": 5, "fill": "llr", "tasks": 3}])
def test_picks_are_those_of_the_batch(space, workflow, options):
    rows, options = random_rows(2, users=25, rows=250), {"measure": "cosine", "top": 4, **options}
    batch = defaultdict(list)
    for user, item, score, _ in lists(space, rows, "RecommendItems", **options):
        batch[user].append((item, pytest.approx(score, abs=1e-12)))
    lists(space, rows, workflow, **options)
    assert len(batch) > 20
    for user, expected in batch.items():
        picks = space.json("recommend", "out", user, "--workflow", workflow)["recommendations"]
        assert [(pick["id"], pick["score"]) for pick in picks] == expected
        own = {item for owner, item, _ in rows if owner == user}
        for pick in picks:
            assert {cause["id"] for cause in pick["because"]} <= own
            assert sum(cause["score"] for cause in pick["because"]) == pytest.approx(pick["score"])
