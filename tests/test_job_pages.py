"""The code and commands on the docs' pages about single jobs."""

import re

import pytest

from tests.clusters.support import Terminal, own
from tests.support import ROOT, flags


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)
    return [code for named, code in found if named == language]


def follow(page, folder, more=""):
    """Save the page's files, and run its commands with `more` options for Luigi."""
    for code in blocks(page, "python"):
        (folder / code.splitlines()[0].removeprefix("# ")).write_text(code)
    commands = re.sub(
        r"^luigi .*[^\\\n]$", rf"\g<0> {more}", "".join(blocks(page, "sh")), flags=re.M
    )
    outcome = Terminal(folder).run(commands)
    assert outcome.stdout.endswith("".join(blocks(page, "")))
    return outcome


@pytest.mark.parametrize("page", ["user-stats.md", "kmeans.md"])
def test_a_page_shows_what_its_commands_print(tmp_path, page):
    assert blocks(page, "")
    follow(page, tmp_path)


def test_also_viewed(tmp_path):
    assert follow("also-viewed.md", tmp_path).stdout.count("/jazz/album.php?id=") >= 8


@pytest.mark.parametrize("more", ["", "--runner local --tasks 2"])
def test_add_a_job(tmp_path, more):
    ran = follow("add-a-job.md", tmp_path, more).ran
    assert ran == ["ParseRatings", "CountLikes", "CountLikes"]


@pytest.mark.cluster
def test_the_added_job_runs_on_spark(tmp_path, on_spark):
    assert follow("add-a-job.md", tmp_path, " ".join(flags(on_spark))).ran


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_a_job_may_print(tmp_path, runner):
    Terminal(tmp_path).run(own(runner, "out", tasks=2))
    assert (tmp_path / "out/own.tsv").read_text().startswith("total 15, tasks 2")
