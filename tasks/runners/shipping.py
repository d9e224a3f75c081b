"""What a cluster's workers get from the driver: the code, and the way to the stores."""

import json
import os
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

from mr.store import StorePath, webhdfs
from mr.store.hadoop_config import NAMENODES_VARIABLE
from mr.store.hdfs import HdfsPath

# Never credentials: a job's settings are open to everyone who can see the cluster's pages.
_AWS_PLACE = ("AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3")


def packed_code(job_class: type, folder: Path) -> Path:
    """An archive of the packages that define this job and its bases. mrjob sends itself."""
    bases = {base.__module__.partition(".")[0] for base in job_class.__mro__}
    packages = sorted(bases - {"mrjob", *sys.stdlib_module_names})
    archive = folder / "-".join(packages) / "alsoliked.zip"
    if not archive.exists():
        archive.parent.mkdir(exist_ok=True)
        _pack(packages, draft := archive.with_name(str(os.getpid())))
        draft.replace(archive)
    return archive


def _pack(packages: list[str], archive: Path) -> None:
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for name in packages:
            module = sys.modules[name]
            if not hasattr(module, "__path__"):
                packed.write(str(module.__file__), f"{name}.py")
            for folder in map(Path, getattr(module, "__path__", [])):
                files = {file.relative_to(folder) for file in folder.rglob("*.py")}
                # A package without __init__.py is found in a zip only if its folder is listed.
                for path in sorted(files.union(*(file.parents for file in files))):
                    packed.write(folder / path, name / path)


def store_environment(paths: Iterable[StorePath]) -> dict[str, str]:
    """The variables with which a worker finds these paths as the driver does."""
    environment = {name: os.environ[name] for name in _AWS_PLACE if name in os.environ}
    if namenodes := {p.authority: p.namenodes for p in paths if isinstance(p, HdfsPath)}:
        # Hadoop Streaming splits its variables at spaces.
        environment[NAMENODES_VARIABLE] = json.dumps(namenodes, separators=(",", ":"))
        environment["HADOOP_USER_NAME"] = webhdfs.user_name()
    return environment
