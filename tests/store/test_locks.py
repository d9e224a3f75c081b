import json
import multiprocessing
import os
import queue
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from mr.errors import AlreadyRunningError, RunError
from mr.store import lease

FORK = multiprocessing.get_context("fork")


@contextmanager
def held_by_a_child(path):
    """Yields the child once it holds the lock. It exits with 0 if it still does when told to."""
    ours, theirs = FORK.Pipe()

    def hold():
        lock = path.lock("The child")
        theirs.send("holding")
        theirs.recv()
        try:
            lock.check()
        except RunError:
            os._exit(3)

    child = FORK.Process(target=hold)
    child.start()
    try:
        assert ours.poll(60)
        yield child
        ours.send("check")
        child.join(60)
    finally:
        child.kill()


def take_when_free(path):
    for _ in range(200):
        with suppress(AlreadyRunningError):
            return path.lock("The next run")
        time.sleep(0.2)
    pytest.fail("the lock never expired")


def test_a_second_run_is_told_who_holds_the_lock(folder):
    first = (folder / "lock").lock("The first run")
    with pytest.raises(AlreadyRunningError, match="The first run holds the lock"):
        (folder / "lock").lock("The second run")
    (folder / "another lock").lock("The second run").release()
    first.check()
    first.release()
    with pytest.raises(RunError, match="no longer holds"):
        first.check()
    (folder / "lock").lock("The second run").release()


def test_one_of_many_contenders_wins(folder):
    together = threading.Barrier(6)

    def contend(number):
        together.wait()
        with suppress(AlreadyRunningError):
            return (folder / "lock").lock(f"Run {number}")

    for _ in range(3):
        with ThreadPoolExecutor(6) as pool:
            [winner] = filter(None, list(pool.map(contend, range(6))))
        winner.check()
        winner.release()


def test_a_killed_holder_on_this_machine_is_not_waited_for(folder):
    with held_by_a_child(folder / "lock") as child:
        with pytest.raises(AlreadyRunningError, match="The child"):
            (folder / "lock").lock("The next run")
        child.kill()
        child.join()
        (folder / "lock").lock("The next run").release()


def test_a_forked_worker_can_check_the_lock(folder):
    lock = (folder / "lock").lock("The driver")
    worker = FORK.Process(target=lock.check)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    lock.check()
    lock.release()


def test_a_deleted_lock_is_lost(folder):
    lock = (folder / "lock").lock("The driver")
    folder.delete()
    with pytest.raises(RunError, match="no longer holds"):
        lock.check()
    lock.release()


def test_a_dead_holder_elsewhere_is_waited_for(remote_folder, monkeypatch):
    with held_by_a_child(remote_folder) as child:
        child.kill()
    monkeypatch.setattr(lease, "this_machine", lambda: "another machine")
    with pytest.raises(AlreadyRunningError, match="frees itself within 120 s"):
        remote_folder.lock("The next run")


def test_a_stalled_holder_loses_its_lease_and_finds_out(remote_folder, monkeypatch):
    monkeypatch.setattr(lease, "TERM_SECONDS", 1.0)
    with held_by_a_child(remote_folder) as child:
        os.kill(child.pid, signal.SIGSTOP)
        monkeypatch.setattr(lease, "TERM_SECONDS", 120.0)
        successor = take_when_free(remote_folder)
        os.kill(child.pid, signal.SIGCONT)
    assert child.exitcode == 3
    successor.check()
    successor.release()


def test_a_lease_is_renewed_until_it_is_released(remote_folder, monkeypatch):
    writes, write = queue.Queue(), type(remote_folder).write_bytes

    def write_and_tell(path, content):
        write(path, content)
        writes.put(json.loads(content)["released"])

    monkeypatch.setattr(lease, "RENEWALS_PER_TERM", 2000)
    monkeypatch.setattr(type(remote_folder), "write_bytes", write_and_tell)
    lock = remote_folder.lock("A long run")
    assert [writes.get(timeout=60) for _ in range(3)] == [False] * 3
    lock.check()
    lock.release()
    assert writes.queue[-1] is True


def test_old_and_damaged_claims_are_cleared(remote_folder):
    (remote_folder / "7").write_bytes(b"not a claim")
    for _ in range(3):
        remote_folder.lock("A run").release()
    assert [entry.path.name for entry in remote_folder.walk()] == ["10"]
