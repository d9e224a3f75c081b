import os
import subprocess
import sys

import pytest

from mr.errors import MissingInputError, UsageError
from tasks.published import all_published, one_published
from workflow import WORKFLOWS
from workflow.cli import COMMANDS
from workflow.cli.output import table


def test_help_names_every_workflow_and_command(space):
    text = space.alsoliked("--help").stdout
    assert all(f"alsoliked {name} " in text for name in WORKFLOWS)
    assert all(f"\n  {name} " in text for name in COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(space, name):
    outcome = space.alsoliked(name, "--help")
    assert (outcome.status, "--json" in outcome.stdout) == (0, True)


def test_a_misspelt_name_gets_a_suggestion(space):
    outcome = space.alsoliked("relatedartist")
    assert (outcome.status, "Did you mean RelatedArtists?" in outcome.error) == (2, True)


def test_the_command_loads_neither_luigi_nor_numpy():
    check = "import sys, workflow.cli, tasks.published; print({'luigi', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_a_workflow_runs_by_its_name_and_is_then_found(space):
    with pytest.raises(MissingInputError, match="Nothing is published"):
        all_published("out")
    source = space.write("rows.tsv", [(user, item, 1) for user in "uv" for item in "AB"])
    options = ["--source", source, "--out", "out", "--measure", "jaccard"]
    assert space.alsoliked("RelatedItems", *options).status == 0
    assert one_published("out").result("related_items.tsv").stat()
    with pytest.raises(MissingInputError, match="no result of RelatedArtists, only of RelatedIt"):
        one_published("out", among=["RelatedArtists"])
    space.alsoliked("RelatedArtists", *options)
    with pytest.raises(UsageError, match="Choose one with --workflow"):
        one_published("out")


def test_a_table_aligns_wide_text_and_shows_control_characters():
    assert table(["name", "score"], [("東京", 0.5), ("a\x1b[2J", 12.0)]) == [
        "name        score",
        "東京       0.5000",
        "a\\x1b[2J  12.0000",
    ]


def completions(line):
    """What bash offers for a line, through the script that the command prints."""
    script = f"""
        eval "$(alsoliked completion bash)"
        COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _alsoliked; echo "${{COMPREPLY[@]}}"
    """
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    return subprocess.check_output(["bash", "-c", script], text=True, env={"PATH": path}).split()


def test_bash_completes_commands_options_and_choices():
    assert completions("alsoliked rel") == ["related"]
    assert completions("alsoliked report out --max-i") == ["--max-items"]
    assert completions("alsoliked RelatedItems --measure jac") == ["jaccard"]
    assert completions("alsoliked related ''") == []
