import os

import pytest

from tasks.related import UserPostings
from tests.operations.scenes import RESULT, STEPS, everything_in, ratings


class Site:
    def __init__(self, space):
        self.space = space
        self.options = {"source": "in", "out": "out", "names": "names.tsv"}
        space.write("in/1.tsv", ratings(1))
        space.write("in/2.tsv", ratings(2))
        space.write("names.tsv", "i0\tZero\n")

    def plan(self, workflow="RelatedItems", **options):
        words = [f"--{name.replace('_', '-')}={v}" for name, v in (self.options | options).items()]
        before = everything_in(self.space.folder)
        planned = self.space.json("plan", workflow, *words)
        assert everything_in(self.space.folder) == before
        return planned

    def predicted_run(self, workflow="RelatedItems", **options):
        """The root causes of each step that was planned, and then ran."""
        planned = [step for step in self.plan(workflow, **options)["steps"] if step["runs"]]
        outcome = self.space.run(workflow, **self.options | options)
        assert sorted(outcome.ran) == sorted(step["step"] for step in planned)
        return {step["step"]: "; ".join(step["causes"]) for step in planned}


@pytest.fixture
def site(space):
    return Site(space)


def test_single_changes_rerun_exactly_what_the_plan_says(space, site, monkeypatch):
    def option(**changed):
        return lambda: site.options.update(changed)

    def write(name, text):
        return lambda: space.write(name, text)

    def cut(step):
        def damage():
            for piece in space.out.glob(f"_alsoliked/*/steps/{step}/*/attempt-*/*-items"):
                piece.write_bytes(b"")

        return damage

    def new_release():
        monkeypatch.setattr(UserPostings, "version", UserPostings.version + 1)

    folder = space.folder / "in"
    table = [  # the change, the first step to rerun, the root cause
        (lambda: None, "ParseRatings", "no earlier output"),
        (lambda: None, None, ""),
        (lambda: os.utime(folder / "1.tsv"), None, ""),
        (lambda: os.rename(folder / "2.tsv", folder / "two.tsv"), None, ""),
        (option(memory="1G", tasks=2, max_rejects="2%"), None, ""),
        (lambda: os.remove(space.out / RESULT), None, ""),
        (write("names.tsv", "i0\tNought\n"), "TopRelated", "names changed"),
        (option(top=2), "PairSimilarities", "top changed from 25 to 2"),
        (option(shrink=5), "PairSimilarities", "shrink changed from 0.0 to 5.0"),
        (option(block=space.write("b.txt", "i1\n")), "PairSimilarities", "block changed"),
        (option(aliases=space.write("a.tsv", "i7\ti5\n")), "ItemCounts", "aliases changed"),
        (write("in/3.tsv", ratings(3)), "ParseRatings", f"source changed: {folder}/3.tsv added"),
        (write("in/1.tsv", ratings(4)), "ParseRatings", f"source changed: {folder}/1.tsv edited"),
        (cut("ItemCounts"), "ItemCounts", "ItemCounts: its file"),
        (new_release, "UserPostings", "this release computes it differently"),
    ]
    for change, first, cause in table:
        change()
        causes = site.predicted_run()
        assert list(causes) == (STEPS[STEPS.index(first) :] if first else [])
        assert all(told.startswith(cause) and "; " not in told for told in causes.values()), causes


def test_any_workflow_can_be_planned(site):
    del site.options["names"]
    assert site.predicted_run("UserStats")
    assert not site.predicted_run("UserStats")


def test_a_plan_foresees_why_a_run_would_stop(space, site):
    site.predicted_run()
    assert "up to date" in site.plan()["outcome"]
    space.write("in/2.tsv", "")
    assert space.attempt("RelatedItems", **site.options).status == 5
    assert "fell by 50%" in site.plan()["outcome"]

    space.write("in/2.tsv", ratings(2) + "no rating\n" * 20)
    assert space.attempt("RelatedItems", **site.options).status == 1
    planned = site.plan()
    assert "malformed" in planned["outcome"]
    assert not any(step["runs"] for step in planned["steps"])
    causes = site.predicted_run(max_rejects="10%")
    assert list(causes) == STEPS[1:]
    assert causes["TopRelated"].endswith("2.tsv edited")


def test_wrong_requests(space):
    assert "Did you mean RelatedItems?" in space.alsoliked("plan", "RelatedItem").error
    assert space.alsoliked("plan", "RelatedArtists").status == 2
    assert space.alsoliked("plan", "RelatedItems", "--source", "no", "--out", "o").status == 3
    assert not os.listdir(space.folder)
