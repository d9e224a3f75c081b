"""The shape of the source tree."""

import ast
import tomllib

import pytest

from tests.support import ROOT

LAYERS = ("mr", "tasks", "workflow")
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
        ("workflow", OUTSIDE),
        ("tasks", {"workflow", *OUTSIDE}),
        ("mr", {"tasks", "workflow", "luigi", *OUTSIDE}),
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
