"""EvaluateRelated and --measure auto."""

import random
import re
from collections import defaultdict

import pytest

from tests.related import oracle
from tests.related.made_up import lists, random_rows
from tests.related.splits import held_out
from tests.support import real_data


def figures(space):
    found = defaultdict(dict)
    for measure, metric, value in space.parquet("related_evaluation.parquet"):
        found[measure][metric] = value
    return found


def expected_figures(rows, held_pairs, measures):
    by_item = oracle.vectors([row for row in rows if row[:2] not in held_pairs])
    trained, held = set().union(*by_item.values()), defaultdict(set)
    for user, item in held_pairs:
        if user in trained:
            held[user].add(item)
    popular = sorted(by_item, key=lambda item: (-len(by_item[item]), item.encode()))
    picks = {"popular": {u: [i for i in popular if u not in by_item[i]] for u in trained}}
    for measure in measures:
        picks[measure] = defaultdict(list)
        for user, item, _ in oracle.recommended(by_item, oracle.related(by_item, measure, 2), 10):
            picks[measure][user].append(item)
    return {name: oracle.judged(picked, held, len(by_item)) for name, picked in picks.items()}


@pytest.mark.parametrize("layout", [{}, {"tasks": 4}], ids=str)
def test_a_random_split(space, layout):
    rows, measures = random_rows(5, users=150, items=80, rows=1500), ["cosine", "probability"]
    source = space.write("rows.tsv", rows)
    outcome = space.run("EvaluateRelated", source=source, measures=",".join(measures), **layout)
    held = held_out(space.out)
    assert len(held) / len({row[:2] for row in rows}) == pytest.approx(0.2, abs=0.03)
    for measure, expected in expected_figures(rows, held, measures).items():
        assert figures(space)[measure] == pytest.approx(expected, abs=1e-9)
    assert "ndcg@10" in outcome.stdout
    assert "probability" in (space.out / "related_evaluation.svg").read_text()


def test_the_split_follows_the_seed_and_nothing_else(space):
    rows, splits = random_rows(6), []
    for number, options in enumerate([{}, {"tasks": 3}, {"seed": 2}]):
        random.Random(number).shuffle(rows)
        source, out = space.write("rows.tsv", rows), space.folder / str(number)
        space.run("EvaluateRelated", source=source, out=out, measures="llr", **options)
        splits.append(held_out(out))
    assert splits[0] == splits[1]
    assert len(splits[0] & splits[2]) < len(splits[0]) / 3


@pytest.mark.parametrize("scale", ["none", "log"])
def test_a_split_by_time_holds_out_the_latest_fifth(space, scale):
    rows = random_rows(7, users=100, items=60, rows=1200)
    rows = [(*row, 1_500_000_000 + at) for at, row in enumerate(rows)]
    latest = {row[:2]: row[3] for row in rows}
    held = set(sorted(latest, key=latest.get)[-(len(latest) // 5) :])
    source = space.write("rows.tsv", rows)
    space.run("EvaluateRelated", source=source, measures="jaccard", split="time", scale=scale)
    for measure, expected in expected_figures(rows, held, ["jaccard"]).items():
        assert figures(space)[measure] == pytest.approx(expected, abs=1e-9)


def test_a_split_by_time_needs_times(space):
    source = space.write("rows.tsv", random_rows(1))
    assert "needs a time" in space.attempt("EvaluateRelated", source=source, split="time").error


def test_auto_gives_the_lists_of_the_options_that_it_names(space):
    rng = random.Random(8)
    rows = [(u, 10 * (u % 6) + rng.randrange(10), 1) for u in range(200) for _ in range(5)]
    outcome = space.run("RelatedItems", source=space.write("rows.tsv", rows), measure="auto")
    chosen = re.search(r"auto chose (.*)", outcome.stdout)[1].split()
    options = dict(zip((flag[2:] for flag in chosen[::2]), chosen[1::2], strict=True))
    (choice,) = (m for m in space.manifests("RelatedItems") if m.step == "ChooseMeasure")
    ndcg = choice.part("choice").facts["ndcg"]
    assert ndcg[" ".join(chosen[1:])] == max(ndcg.values()) > 2 * ndcg["popular"]
    assert ndcg["pearson"] == 0
    by_auto, space.out = space.parquet("related_items.parquet"), space.folder / "named"
    assert by_auto == lists(space, rows, **options)


def test_lastfm_is_judged_as_by_others(space):
    source = real_data("lastfm-2k/user_artists.dat")
    space.run("EvaluateRelated", source=source, scale="log", measures="pearson,llr,ease")
    ndcg = {measure: of_it["ndcg@10"] for measure, of_it in figures(space).items()}
    known = {"pearson": 0.148, "llr": 0.189, "ease": 0.226, "popular": 0.083}  # on another split
    assert ndcg == pytest.approx(known, abs=0.012)
