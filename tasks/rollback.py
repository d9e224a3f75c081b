"""Publishing an earlier version again, and lifting that."""

import time
from itertools import takewhile

from mr.errors import MissingInputError, UsageError
from mr.store import Lock
from tasks.history import TIME_FORMAT
from tasks.publication import refresh_copies
from tasks.state import Places, locked
from tasks.versions import Hold, Version, ancestry, move_pointer, read_pointer, stored_version


def roll_back(places: Places, target: str | None) -> Version:
    """To the version with this id, or else to the one before the published one."""
    with locked(places, "A rollback") as lock:
        published, hold = read_pointer(places)
        newest = stored_version(places, hold.newest if hold else None) or published
        line = list(ancestry(places, newest))
        wanted = target or (published and published.previous)
        version = next((each for each in line[1:] if each.id == wanted), None)
        if version is None and target:
            choices = " ".join(each.id for each in line[1:]) or "there is none"
            raise UsageError(f"--to takes an earlier version that is still kept: {choices}.")
        if version is None:
            raise MissingInputError(f"No earlier version of {places.workflow} is kept.")
        withdrawn = [each.fingerprint for each in takewhile(lambda v: v is not version, line)]
        since = time.strftime(TIME_FORMAT, time.gmtime())
        return _publish(places, version, lock, Hold(line[0].id, withdrawn, since))


def lift(places: Places) -> Version:
    with locked(places, "A rollback") as lock:
        published, hold = read_pointer(places)
        if hold is None or published is None:
            raise UsageError(f"{places.workflow} is not rolled back, so there is nothing to lift.")
        newest = stored_version(places, hold.newest)
        # If that one is gone, the next run makes it again.
        return _publish(places, newest if newest and newest.is_intact(places) else published, lock)


def _publish(places: Places, version: Version, lock: Lock, hold: Hold | None = None) -> Version:
    if not version.is_intact(places):
        raise MissingInputError(f"Files of version {version.id} are missing. Choose another --to.")
    move_pointer(places, version, lock, hold)
    refresh_copies(places, version, lock)
    return version
