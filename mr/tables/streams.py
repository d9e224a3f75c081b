"""Working through streams of chunks on several threads."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def drain(
    streams: Sequence[Iterator[Item]], work: Callable[[Item], Result], threads: int
) -> list[Result]:
    """`work` on every item, with the results in order.

    A thread takes one item from a stream and hands the stream back before it works on the item.
    So one thread unpacks the next chunk while another parses the last, and no more chunks are in
    memory than there are threads.
    """
    idle = [(number, enumerate(stream)) for number, stream in enumerate(streams)][::-1]
    results: dict[tuple[int, int], Result] = {}
    errors: dict[int, BaseException] = {}
    unfinished, changed = len(idle), threading.Condition()

    def can_go_on() -> bool:
        return bool(idle or errors or not unfinished)

    def serve() -> None:
        nonlocal unfinished
        while True:
            with changed:
                changed.wait_for(can_go_on)
                if errors or not unfinished:
                    return
                number, stream = idle.pop()
            try:
                taken = next(stream, None)
                with changed:
                    if taken:
                        idle.append((number, stream))
                    unfinished -= not taken
                    changed.notify_all()
                if taken:
                    results[number, taken[0]] = work(taken[1])
                del taken
            except BaseException as error:
                stop(number, error)

    def stop(number: int, error: BaseException) -> None:
        with changed:
            errors[number] = error
            changed.notify_all()

    with ThreadPoolExecutor(threads) as pool:
        try:
            for serving in [pool.submit(serve) for _ in range(threads)]:
                serving.result()
        except BaseException as interruption:
            stop(-1, interruption)
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in sorted(results)]


def batches(
    items: Iterable[Item], size_of: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Consecutive items, until they are at least half of `limit` together."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if 2 * total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
