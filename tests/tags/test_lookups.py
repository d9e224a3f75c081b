import pytest

import alsoliked
from tests.support import real_data
from tests.tags.made_up import REAL, TOY, published, random_site, recommend
from tests.tags.oracle import MEASURES, Site


def score(space, user, item, *more):
    return space.json("score", space.out, "--user", user, "--item", item, *more)


def about(values):
    return pytest.approx(dict(zip(MEASURES, values, strict=True)), abs=1e-6)


@pytest.mark.parametrize("measures", [None, "tf_u"])
def test_the_toy_scores_whatever_the_run_made(space, measures):
    recommend(space, TOY, measures=measures)
    assert score(space, "u1", "i1") == about([1.5, 1.5, 1, 0.966638, 1.013663, 1.170781, 0.946925])
    assert score(space, "u1", "i3") == about([0.5, 0.5, 0.2, 0.046155, 0.405465, 0.246585, 0.07335])
    expected = about([1, 0.5, 0.365148, 0.115677, 0.54062, 0.246585, 0.122243])
    assert score(space, "u3", "i1") == expected
    assert alsoliked.load(space.out).score("u3", "i1") == expected
    assert score(space, "u1", "i4") == dict.fromkeys(MEASURES, 0)


def test_a_known_pair_of_delicious(space):
    tags = real_data("delicious-2k-part/tags.dat")
    source = real_data(REAL["delicious"])
    space.run("TagRecommendations", source=source, tag_names=tags, measures="tf_i")
    expected = [0.385714, 0.157895, 0.74182, 0.731154, 11.310008, 11.927474, 0.199394]
    assert score(space, 8, 1) == about(expected)
    shown = space.alsoliked("score", space.out, "--user", 8, "--item", 1).stdout
    assert "already tagged" in shown
    assert "11.310008" in shown
    assert "\ncollection_development " in shown


def test_a_known_pair_of_lastfm_by_name(space):
    names, tags = real_data("lastfm-2k/artists.dat"), real_data("lastfm-2k/tags.dat")
    source = real_data(REAL["lastfm"])
    space.run("TagRecommendations", source=source, names=names, tag_names=tags, measures="tf_i")
    expected = [0.291667, 2.203704, 0.362594, 0.204773, 67.905148, 18.503506, 0.198066]
    assert score(space, 2, 72) == score(space, 2, "depeche mode") == about(expected)


def test_shared_tags_add_up_to_the_slow_scores(space):
    rows = random_site(8)
    site = Site(rows, k1=1.2)
    recommend(space, rows, bm25_k1=1.2, tasks=3, measures="cos_tf,bm25_u")
    for (user, _, _), (_, item, _) in zip(rows[:12], rows[12:], strict=False):
        found = score(space, user, item, "--with-tags")
        tags = found.pop("shared_tags")
        assert found == pytest.approx(site.scores(user, item))
        assert {tag["id"] for tag in tags} == site.users.tf[user].keys() & site.items.tf[item]
        assert {measure: sum(tag[measure] for tag in tags) for measure in MEASURES} == (
            pytest.approx(found)
        )


def test_recommend_prints_the_published_list_with_its_tags(space):
    rows = random_site(9)
    user = rows[0][0]
    tag_names = space.write("tags.tsv", [(f"TÁG {n}", f"Subject {n}") for n in range(25)])
    recommend(space, rows, tag_names=tag_names, top=6, measures="tf_i,cos_bm25")
    for measure, words in {"cos_bm25": [], "tf_i": ["--measure", "tf_i", "--top", 6]}.items():
        picks = space.json("recommend", space.out, user, *words)["recommendations"]
        expected = [row[1:3] for row in published(space, measure) if row[0] == user]
        assert [(pick["id"], pick["score"]) for pick in picks] == expected
        assert len(picks) == 6
        for pick in picks:
            assert sum(tag["score"] for tag in pick["because"]) == pytest.approx(pick["score"])
    shown = space.alsoliked("recommend", space.out, user, "--top", 2).stdout.splitlines()
    assert len(shown) == 4
    assert "Subject " in shown[-1]
    assert "cut at 6" in space.alsoliked("recommend", space.out, user, "--top", 7).error
    assert "not tf_u" in space.alsoliked("recommend", space.out, user, "--measure", "tf_u").error


def test_strangers_and_empty_lists(space):
    recommend(space, [*TOY, ("loner", "diary", "private")], measures="cos_tf")
    assert space.json("recommend", space.out, "loner")["recommendations"] == []
    for words, message in [
        (["recommend", space.out, "u9"], "no user 'u9'"),
        (["score", space.out, "--user", "u9", "--item", "i1"], "no user 'u9'"),
        (["score", space.out, "--user", "u1", "--item", "dairy"], "no item 'dairy'"),
    ]:
        outcome = space.alsoliked(*words)
        assert outcome.status == 3
        assert message in outcome.error
