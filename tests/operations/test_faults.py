"""A fault at each write in turn. Python's audit events find them, whatever code makes them."""

import errno
import itertools
import os
import resource
import shutil
import signal
import sys
import tempfile

import pytest

from mr.store import locate, s3
from tests.operations import scenes
from tests.operations.scenes import assert_whole, census, forked, ratings, status_of
from tests.operations.soak import soak
from tests.store.relay import Relay


@pytest.fixture(autouse=True)
def _own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # killed runs leave theirs


class Night:
    """Yesterday's result is published in `out`, and today's run adds a file and prunes."""

    def __init__(self, space, out):
        self.space, self.out, self.saved = space, locate(out), locate(space.folder / "saved")
        self.options = {"source": space.folder / "in", "out": out, "keep": 1}
        space.write("in/1.tsv", ratings(1))
        self.old = self.finish()
        self._copy(self.out, self.saved)
        space.write("in/2.tsv", ratings(2) + "a malformed line\n")
        self.new = self.finish()
        self.level = census(self.out.url)
        assert self.old != self.new

    def finish(self):
        self.space.run("RelatedItems", **self.options)
        tsv, parquet, version = scenes.what_readers_see(self.out.url)
        assert (tsv, parquet) == version
        return version

    def attempt(self, spoil):
        def work():
            spoil()
            scenes.run_related(**self.options)

        self._copy(self.saved, self.out)
        return status_of(forked(work))

    def assert_recovers(self):
        assert_whole(self.out.url, [self.old, self.new])
        assert self.finish() == self.new
        assert census(self.out.url) == self.level

    @staticmethod
    def _copy(source, target):
        target.delete()
        if "://" not in source.url + target.url:
            return shutil.copytree(source.url, target.url)
        return [entry.path.copy_to(target / entry.path.below(source)) for entry in source.walk()]


def watch_writes(out, kinds, react):
    """Calls `react(number, path)` before each operation of these kinds within `out`."""
    numbers = itertools.count()

    def hook(event, arguments):
        if event not in kinds or isinstance(path := arguments[0], int):
            return
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        if event == "os.remove" and arguments[1] >= 0:
            path = os.readlink(f"/proc/self/fd/{arguments[1]}")
        if str(path).startswith(str(out)):
            react(next(numbers), path)

    sys.addaudithook(hook)


def test_a_kill_at_every_write(space):
    night = Night(space, space.out)
    for fatal in itertools.count():

        def kill(number, _, fatal=fatal):
            if number == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

        kinds = {"os.rename", "os.link", "os.remove"}
        status = night.attempt(lambda: watch_writes(space.out, kinds, kill))  # noqa: B023
        if status == 0:
            break
        assert status == -signal.SIGKILL
        night.assert_recovers()
    assert fatal > 50


def test_a_disk_that_fills_at_every_write(space, capfd):
    night, reached = Night(space, space.out), space.folder / "reached"
    for first in itertools.count():

        def refuse(number, path, first=first):
            if number >= first:
                reached.touch()
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)

        kinds = {"open", "os.link"}
        status = night.attempt(lambda: watch_writes(space.out, kinds, refuse))  # noqa: B023
        if not reached.exists():
            break
        reached.unlink()
        errors = capfd.readouterr().err
        assert "Traceback" not in errors
        if status:
            assert (status, "No space left on device" in errors) == (1, True)
        else:  # all but the run's own record was written
            assert scenes.what_readers_see(space.out) == (*night.new, night.new)
        night.assert_recovers()
    assert first > 30


def test_a_write_that_the_kernel_cuts_short(space):
    night = Night(space, space.out)
    for size in (300, 1500, 5000):
        limit = resource.RLIMIT_FSIZE, (size, size)
        assert night.attempt(lambda limit=limit: resource.setrlimit(*limit)) != 0
        night.assert_recovers()


class WritesFail:
    """For a relay's `faults`: from the write of this number on, the service is down."""

    def __init__(self, relay, first):
        self.relay, self.left, self.failed = relay, first, False

    def pop(self, _):
        self.left -= self.relay.requests[-1][0] in ("PUT", "POST", "DELETE")
        self.failed |= self.left < 0
        return "busy" if self.failed else None


@pytest.mark.cluster
def test_an_s3_outage_at_a_write(space, aws, s3_folder, capfd):
    """Each try takes moto seconds, so only `make soak` tries every write."""
    stride = int(os.environ.get("ALSOLIKED_OUTAGE_STRIDE", 7))
    night = Night(space, s3_folder.url)
    with Relay(aws.address) as relay:

        def through_the_relay():
            os.environ.update(AWS_ENDPOINT_URL=f"http://{relay.address}", AWS_MAX_ATTEMPTS="1")
            s3._client_of.cache_clear()

        for first in itertools.count(0, stride):
            relay.faults = WritesFail(relay, first)
            status = night.attempt(through_the_relay)
            if not relay.faults.failed:
                break
            errors = capfd.readouterr().err
            assert "Traceback" not in errors
            if status:
                assert (status, "S3 answered 503" in errors) == (1, True)
            else:
                assert scenes.what_readers_see(s3_folder.url) == (*night.new, night.new)
            night.assert_recovers()
    assert (status, first > 30) == (0, True)


def test_a_short_soak(tmp_path):
    killed, recoveries, reads = soak(tmp_path, kills=8, users=30, seed=5)
    assert min(killed - 7, recoveries, reads) > 0
