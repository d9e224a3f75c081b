"""The shape of the source tree."""

import ast
import re
import tomllib

import pytest

from tests.support import ROOT

LAYERS = ("mr", "tasks", "workflow", "alsoliked")
OUTSIDE = {"tests", "benchmarks"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or "."


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("alsoliked", OUTSIDE),
        ("workflow", {"alsoliked", *OUTSIDE}),
        ("tasks", {"workflow", "alsoliked", *OUTSIDE}),
        ("mr", {"tasks", "workflow", "alsoliked", "luigi", *OUTSIDE}),
        ("mr/kernels", {"mrjob", "mr.job", "mr.store", "mr.arrays", "mr.tables"}),
    ],
)
def test_imports_point_down(folder, barred):
    paths = list((ROOT / folder).rglob("*.py"))
    upward = [
        (str(path.relative_to(ROOT)), name)
        for path in paths
        for name in imports_of(path)
        if any(f"{name}.".startswith(f"{bar}.") for bar in barred)
    ]
    assert paths
    assert upward == []


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    assert {".".join(folder.relative_to(ROOT).parts) for folder in folders} <= set(listed)


def test_links_in_the_docs_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / file if file else page, anchor)
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert links
    assert [(p, a) for p, a in links if not p.exists() or (a and a not in anchors(p))] == []
