"""The examples in docs/text.md and docs/graphs.md."""

import re
import shlex

import pytest

from tests.support import ROOT
from tests.text.test_tokens import tokens


@pytest.mark.parametrize("page", ["text.md", "graphs.md"])
def test_the_first_example_prints_what_the_page_shows(space, page):
    text = (ROOT / "docs" / page).read_text()
    script, shown = re.search(r"```sh\n(.*?)```\n\n```\n(.*?)```", text, re.DOTALL).groups()
    (_, _, *lines, _, source), *runs, (_, result) = map(shlex.split, script.splitlines())
    space.write(source, "\n".join(lines))
    for _, _, _, workflow, *words in runs:
        space.run(
            workflow,
            **{flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)},
        )
    assert (space.folder / result).read_text() == shown


def test_the_table_of_tokens():
    rows = re.findall(
        r"^\| `([^`]* .*?|東.*?)` \| (`.*`) \|$", (ROOT / "docs/text.md").read_text(), re.M
    )
    assert len(rows) == 5
    for text, expected in rows:
        assert tokens(text) == expected.replace("`", "").split()


@pytest.mark.parametrize("workflow", ["PseudoSynonyms", "MutualFriends"])
def test_the_made_up_samples_give_a_result(space, workflow):
    space.run(workflow, out=None)
    (result,) = (space.folder / "alsoliked-demo").glob("*.tsv")
    assert result.read_text().count("\n") > 10
