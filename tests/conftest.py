import pytest

from tests.support import Workspace


@pytest.fixture
def space(tmp_path, capfd, monkeypatch):
    """An empty working folder, and ways to run workflows in it."""
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path, capfd)
