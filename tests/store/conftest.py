import pytest

from mr.store import locate, remote, s3
from tests.store.relay import Relay

REMOTE_STORES = [pytest.param(name, marks=pytest.mark.cluster) for name in ("s3", "hdfs")]


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(remote, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def local_folder(tmp_path):
    return locate(tmp_path / "folder")


@pytest.fixture(params=["local", *REMOTE_STORES])
def folder(request):
    """A folder that does not exist yet, on each store."""
    return request.getfixturevalue(f"{request.param}_folder")


@pytest.fixture(params=REMOTE_STORES)
def remote_folder(request):
    return request.getfixturevalue(f"{request.param}_folder")


@pytest.fixture
def relayed(remote_folder, request, monkeypatch):
    """The remote folder as seen through a relay, and that relay."""
    if isinstance(remote_folder, s3.S3Path):
        with Relay(request.getfixturevalue("aws").address) as relay:
            monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{relay.address}")
            monkeypatch.setattr(
                "botocore.retries.standard.ExponentialBackoff.delay_amount", no_wait
            )
            s3._client_of.cache_clear()
            yield remote_folder, relay
    else:
        with Relay(remote_folder.namenodes[0]) as relay:
            yield locate(f"webhdfs://{relay.address}/{remote_folder.key}"), relay


def no_wait(*arguments):
    return 0
