"""A made-up bookmarking site, for a first run of the tag workflows."""

import random

from mr.store import StorePath
from workflow.samples import write_made_up

# A topic's first tag fits all its pages, and each of the others is the subject of some.
TOPICS = (
    "cooking, bread, soup, pasta, pickles, curry",
    "gardening, tomatoes, compost, roses, herbs, pruning",
    "programming, python, databases, testing, compilers, regex",
    "travel, trains, hiking, camping, islands, maps",
    "photography, lenses, portraits, film, lighting, macro",
    "music, guitar, piano, harmony, drums, singing",
)
_PAGES = ("A first look at {}", "Ten mistakes with {}", "Notes on {}", "The big book of {}")
_ANYWHERE = ("to read", "howto", "reference", "fun")
_READERS = 300


def write_tagging_sample(folder: StorePath) -> dict[str, str]:
    """Readers follow two topics, and tag pages on their favourite subjects within those."""
    rng = random.Random(2010)
    topics = [line.split(", ") for line in TOPICS]
    pages = [
        (topic, subject, title.format(subject))
        for topic, *subjects in topics
        for subject in subjects
        for title in _PAGES
    ]
    rows = ["user\titem\ttag"]
    for reader in range(1, _READERS + 1):
        followed = rng.sample(topics, 2)
        chances = {subject: 0.1 for _, *subjects in followed for subject in subjects}
        chances |= dict.fromkeys(rng.sample(list(chances), 4), 0.6)
        for page, (topic, subject, _) in enumerate(pages, 1):
            if rng.random() < chances.get(subject, 0.01):
                tags = rng.sample([subject, topic, rng.choice(_ANYWHERE)], rng.randint(1, 3))
                rows += [f"{reader}\t{page}\t{tag}" for tag in tags]
    names = ["id\tname", *(f"{page}\t{title}" for page, (*_, title) in enumerate(pages, 1))]
    return {
        "source": write_made_up(folder / "tagged.tsv", rows),
        "names": write_made_up(folder / "pages.tsv", names),
    }
