import random

import numpy as np
import pytest

from mr.columns import texts_of
from mr.kernels import spans


def numbered(texts):
    data = np.frombuffer(bytearray("".join(texts).encode() + b"\n" * spans.PADDING), np.uint8)
    bounds = np.cumsum([0, *map(len, texts)], dtype=np.uint32)
    codes, distinct = spans.number_spans(data, bounds[:-1], bounds[1:])
    return codes.tolist(), distinct.to_pylist()


def in_order_of_appearance(texts):
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    return [codes[text] for text in texts], list(codes)


def made_up(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices("aaaaaaab", k=rng.randrange(40))) for _ in range(count)]


@pytest.mark.parametrize("count", [0, 1, 30_000])
def test_spans_are_numbered_in_order_of_appearance(count):
    texts = made_up(1, count)
    assert numbered(texts) == in_order_of_appearance(texts)


@pytest.mark.parametrize(
    "other", ["b" + "a" * 19, "a" * 9 + "b" + "a" * 10, "a" * 19 + "b", "a" * 21]
)
def test_spans_with_one_hash_stay_apart(monkeypatch, other):
    monkeypatch.setattr(spans, "_make_keys", lambda *arrays: arrays[-1].fill(1 << 63))
    assert numbered(["a" * 20, other, "a" * 20]) == ([0, 1, 0], ["a" * 20, other])


def test_a_length_cannot_cancel_a_first_digit_in_the_hash():
    first, second = spans.hash_texts(texts_of(["100000000", "2000000000"]))
    assert first != second


def test_taking_from_a_slice_without_padding():
    texts, rows = made_up(2, 500), np.random.default_rng(1).integers(490, size=2000)
    taken = spans.take_texts(texts_of(texts)[10:], rows)
    assert taken.to_pylist() == [texts[10 + row] for row in rows]
