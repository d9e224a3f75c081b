"""The text jobs, written the slow and obvious way."""

import itertools
import random
import re
import unicodedata
from collections import Counter, defaultdict


def kind(character):
    category = unicodedata.category(character)
    if category[0] in "LN" or category == "Pc":
        return "w"
    if category[0] == "M" or character in "\u200c\u200d\xad":
        return "m"
    return "'" if character in "'\u2019" else " "


def tokens(text, lower=False):
    spans = re.finditer(r"w(?:[wm]|'(?=w))*", "".join(map(kind, text)))
    words = [text[slice(*span.span())].replace("\u2019", "'").replace("\xad", "") for span in spans]
    return [unicodedata.normalize("NFC", word.lower() if lower else word) for word in words]


def queries(text):
    return [tokens(line) for line in re.split(r"\r\n|\r|\n", text)]


def by_count(counts):
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0].encode()))


def word_count(text, lower=False):
    return [[word, str(count)] for word, count in by_count(Counter(tokens(text, lower)))]


def important_tokens(text, least=2):
    counts = Counter(word for query in queries(text) for word in set(query))
    return [[word, "IMPORTANT" if counts[word] >= least else "REGULAR"] for word in sorted(counts)]


def pseudo_synonyms(text, least=2):
    words_in = defaultdict(set)
    for query in queries(text):
        for left, word, right in zip(query, query[1:], query[2:], strict=False):
            words_in[left, right].add(word)
    shared = Counter(
        pair for words in words_in.values() for pair in itertools.combinations(sorted(words), 2)
    )
    return [[*pair, str(count)] for pair, count in sorted(shared.items()) if count >= least]


def made_up_queries(seed, lines, words=300):
    """A few words are frequent. Long ones share their first eight bytes."""
    rng = random.Random(seed)
    stems = ["w", "é", "Ж", "語", "international", "internationale", "l'a"]
    vocabulary = [f"{rng.choice(stems)}{number}" for number in range(words)]
    weights = [1 / (rank + 1) for rank in range(words)]
    return "".join(
        rng.choice([" ", ", ", "\t"]).join(rng.choices(vocabulary, weights, k=rng.randrange(8)))
        + rng.choice(["\n", "\r\n", "?\n"])
        for _ in range(lines)
    )
