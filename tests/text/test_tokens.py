import random

import numpy as np
import pytest

from mr.columns import texts_of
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
