"""Mistakes that show before any cluster is asked."""

import re
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from zipfile import ZipFile

import pytest

from mr.cluster.task import PACKAGES
from tasks.runners.shipping import packed_code
from tests.support import ROOT


@pytest.fixture
def attempt(space, monkeypatch):
    monkeypatch.delenv("MRJOB_CONF", raising=False)
    for name in ("HADOOP_HOME", "HADOOP_PREFIX", "HADOOP_INSTALL", "SPARK_HOME", "JAVA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(space.folder))
    source = space.write("plays.tsv", [("u", "a", 1)])

    def run(runner, conf=""):
        space.write("mrjob.conf", conf)
        outcome = space.attempt("RelatedArtists", source=source, runner=runner)
        assert outcome.status == 2, outcome.stderr
        return outcome.error

    return run


@pytest.mark.parametrize(
    ("runner", "conf", "message"),
    [
        ("spark", "runners: {spark: {spark_mister: yarn}}", "Did you mean spark_master?"),
        ("spark", "runners: {spark: {aws_access_key_id: x}}", "AWS's own settings"),
        ("spark", "runners: [", "is not a valid mrjob.conf"),
        ("spark", "runners: {spark: yarn}", "is not a valid mrjob.conf"),
        ("spark", "spark: {spark_master: yarn}", "under runners:"),
        ("spark", "runners: {spark: {spark_submit_bin: submit}}", "needs Java"),
        ("hadoop", "", "needs the hadoop command"),
    ],
)
def test_a_wrong_setup_is_one_message(attempt, runner, conf, message):
    assert message in attempt(runner, conf)


def test_a_named_conf_must_exist(attempt, monkeypatch):
    monkeypatch.setenv("MRJOB_CONF", "typo.conf")
    assert "MRJOB_CONF names typo.conf" in attempt("hadoop")


@pytest.mark.parametrize(("runner", "module"), [("spark", "pyspark"), ("emr", "boto3")])
def test_a_missing_extra_names_its_install_command(attempt, monkeypatch, runner, module):
    __import__(f"tasks.runners.{runner}")
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install ".[{runner}]"' in attempt(runner)


def test_the_bootstrap_script_installs_what_workers_import():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = set(project["dependencies"]).union(*project["optional-dependencies"].values())
    installed = re.findall(r'^    "(\w.*)"', (ROOT / "deploy/emr/bootstrap.sh").read_text(), re.M)
    assert set(installed) <= declared
    code = "".join(file.read_text() for file in (ROOT / "mr").rglob("*.py"))
    imported = set(re.findall(r"^\s*(?:import|from) (\w+)(?:$|[.,]| import | as )", code, re.M))
    come_along = {"botocore", "llvmlite", "mr", "mrjob", "pyspark", "urllib3"}
    needed = imported - sys.stdlib_module_names - come_along
    assert needed >= set(PACKAGES)
    distributions = {packages_distributions()[module][0] for module in needed}
    assert distributions <= {re.match(r"[\w-]+", requirement)[0] for requirement in installed}


def test_sub_packages_are_shipped_without_being_named(tmp_path, monkeypatch):
    package = tmp_path / "source/their_jobs"
    (package / "new/deeper").mkdir(parents=True)
    (package / "new/deeper/answer.py").write_text("print(42)")
    (package / "__init__.py").write_text("from mr.job import BlockJob\nclass Job(BlockJob): pass")
    monkeypatch.syspath_prepend(package.parent)
    archive = packed_code(import_module("their_jobs").Job, tmp_path)

    ours = {str(file.relative_to(ROOT)) for file in (ROOT / "mr").rglob("*.*")}
    assert {name for name in ours if "__pycache__" not in name} <= set(ZipFile(archive).namelist())
    program = [sys.executable, "-c", "import their_jobs.new.deeper.answer"]
    assert subprocess.check_output(program, env={"PYTHONPATH": archive}) == b"42\n"
