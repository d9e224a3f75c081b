import random

import numpy as np
import pytest

from mr.columns import texts_of
from mr.kernels.spans import keys_of
from mr.text import misra_gries
from mr.text.tokens import tokenise
from mr.vocabulary.sorting import count_below, rank_texts
from tests.text import oracle


def tokens(text, lower=False):
    data = text.encode()
    found = tokenise(np.frombuffer(bytearray(data + b"\n" * 9), np.uint8), len(data), lower=lower)
    words = found.words.to_pylist()
    assert len(set(words)) == len(words)
    return [words[code] for code in found.codes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("Hello, world! (hello)", "Hello world hello"),
        ("don't don\u2019t 'quoted' dogs' a''b", "don't don't quoted dogs a b"),
        ("e-mail 3.14 snake_case R2D2 007", "e mail 3 14 snake_case R2D2 007"),
        ("Bjo\u0308rk Björk", "Björk Björk"),
        ("नमस्ते दुनिया। Привет—мир", "नमस्ते दुनिया Привет мир"),
        ("東京、大阪。", "東京 大阪"),
        ("no\xa0break\u2028zero\u200bwidth hy\xadphen", "no break zero width hyphen"),
        ("I\u2764\ufe0fyou \U0001f468\u200d\U0001f469 \U00020000", "I you \U00020000"),
    ],
)
def test_what_a_token_is(text, expected):
    assert tokens(text) == expected.split()


def test_lower_case_merges_spellings_in_any_script():
    assert tokens("Rome ROME ÉTÉ E\u0301te\u0301 МИР", lower=True) == [
        *("rome", "rome", "été", "été", "мир")
    ]


@pytest.mark.parametrize("seed", range(20))
def test_any_unicode_text_is_cut_as_the_definition_says(seed):
    rng = random.Random(seed)
    points = [rng.randrange(limit) for limit in (0x80, 0x800, 0xD800, 0x110000) for _ in range(9)]
    alphabet = [chr(point) for point in points if not 0xD800 <= point < 0xE000]
    text = "".join(rng.choices([*alphabet, *"ab  ''\u2019\u0301\u200d\xad"], k=2000))
    assert tokens(text) == oracle.tokens(text)


@pytest.mark.parametrize("seed", range(5))
def test_names_are_ranked_by_their_bytes(seed):
    rng = random.Random(seed)
    names = ["".join(rng.choices("aaaaaab\0é", k=rng.randrange(14))) for _ in range(3000)]
    ranks, ordered = rank_texts(texts_of(names))
    expected = sorted(set(names), key=str.encode)
    assert ordered.to_pylist() == expected
    assert [expected[rank] for rank in ranks] == names
    assert count_below(ordered, texts_of(names)).tolist() == ranks.tolist()


@pytest.mark.parametrize("counters", [1, 3, 20, 500])
@pytest.mark.parametrize("colliding", [False, True])
def test_a_summary_is_that_of_the_textbook_algorithm(monkeypatch, counters, colliding):
    rng, expected = random.Random(counters), {}
    words = [f"{'long_word_' * (n % 3)}{n}" for n in range(60)]
    terms = rng.choices(words, [1 / (n + 1) for n in range(60)], k=3000)
    for term in terms:
        if term in expected or len(expected) < counters:
            expected[term] = expected.get(term, 0) + 1
        else:
            expected = {held: count - 1 for held, count in expected.items() if count > 1}
    if colliding:  # all long words then have one key
        monkeypatch.setattr(
            misra_gries, "keys_of", lambda *spans: np.minimum(keys_of(*spans), np.uint64(1 << 63))
        )
    data = bytearray(" ".join(terms).encode() + b"\n" * 9)
    found = tokenise(np.frombuffer(data, np.uint8), len(data) - 9, lower=False)
    summary = misra_gries.summarise(*found.spellings, counters)
    assert dict(zip(summary.terms.to_pylist(), summary.counts, strict=True)) == expected
