import re
import shlex

from tests.support import ROOT


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def test_the_commands_print_what_the_page_shows(space):
    printed = None
    for kind, text in blocks("lookups.md"):
        if kind == "sh":
            outcome = space.alsoliked(*shlex.split(text)[1:])
            assert outcome.status == 0, outcome.stderr
            printed = outcome.stdout
        else:
            assert printed == text
    assert (space.folder / "alsoliked-demo" / "report.html").exists()


def test_the_python_example_runs(space):
    ((_, code),), names = blocks("python.md"), {}
    exec(code, names)
    assert names["again"].recommend("di")["name"].tolist() == ["Tea"]
