"""What a run shows while it works: bars on a terminal, plain lines in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tasks.secrecy import without_passwords

_LOG_EVERY_SECONDS = 30
_BAR = "{desc:<22}{percentage:3.0f}% |{bar:30}| {elapsed}"


def say(message: str) -> None:
    stamp = "" if sys.stderr.isatty() else time.strftime("%Y-%m-%d %H:%M:%S ")
    print(f"{stamp}{message}", file=sys.stderr, flush=True)


def complain(message: str) -> None:
    print(f"error: {without_passwords(message)}", file=sys.stderr, flush=True)


@contextmanager
def progress(
    label: str, reason: str, also: Callable[[float], None] = lambda share: None
) -> Iterator[Callable[[float], None]]:
    """Gives a function that any thread may call with a further share of the work that is done."""
    stream = sys.stderr  # the inline runner swaps it while a task runs
    started = logged = told = time.monotonic()
    done, lock, bar = 0.0, threading.Lock(), None
    if stream.isatty():
        from tqdm import tqdm

        tqdm.monitor_interval = 0
        bar = tqdm(desc=label, total=1.0, file=stream, leave=False, bar_format=_BAR, miniters=0)
    else:
        say(f"{label}: started ({reason})")

    def advance(share: float) -> None:
        nonlocal done, logged, told
        with lock:
            share = min(share, 0.999 - done)  # a retried task reports twice
            done, now = done + share, time.monotonic()
            if bar is not None:
                bar.update(share)
            elif now - logged > _LOG_EVERY_SECONDS:
                logged = now
                print(time.strftime(f"%Y-%m-%d %H:%M:%S {label}:"), f"{done:.0%}", file=stream)
            if now - told > 1:
                told = now
                also(done)

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
    seconds = f"{time.monotonic() - started:.1f} s"
    say(f"{label}: done in {seconds}" if bar is None else f"{label:<22}{seconds:>7}  {reason}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
