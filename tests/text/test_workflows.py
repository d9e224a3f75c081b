import gzip
import random
from collections import Counter

import pytest

from tests.support import real_data
from tests.text import oracle

EXACT = {
    "WordCount": ("word_count.tsv", oracle.word_count),
    "ImportantTokens": ("important_tokens.tsv", oracle.important_tokens),
    "PseudoSynonyms": ("pseudo_synonyms.tsv", oracle.pseudo_synonyms),
}


def result(space, workflow, content, **options):
    space.run(workflow, source=space.write("input.txt", content), accept=True, **options)
    return space.tsv("top_terms.tsv" if workflow == "TopTerms" else EXACT[workflow][0])


def decode(content):
    """The real queries are UTF-8, but for a Latin-1 ñ or two."""
    return content.replace(b"\xf1", "ñ".encode()).decode()


def assert_within_bounds(rows, text, counters):
    true = Counter(oracle.tokens(text))
    allowed = true.total() // (counters + 1)
    assert len(rows) <= counters
    for term, lower, upper in rows:
        assert 0 < int(lower) <= true[term] <= int(upper) <= int(lower) + allowed
    frequent = {term for term, count in true.items() if count > allowed}
    assert frequent
    assert frequent <= {term for term, _, _ in rows}


def test_the_worked_example_of_important_tokens(space):
    queries = "cheap smartphone\nnew movies\nsmartphone\ninteresting movies\n"
    assert dict(result(space, "ImportantTokens", queries)) == {
        **dict.fromkeys(["smartphone", "movies"], "IMPORTANT"),
        **dict.fromkeys(["cheap", "new", "interesting"], "REGULAR"),
    }


def test_a_repeated_query_counts_again_and_a_repeated_token_does_not(space):
    queries = "bora bora\nrome\nrome\noslo\noslo\noslo"
    important = [row[0] for row in result(space, "ImportantTokens", queries) if "I" in row[1]]
    assert important == ["oslo", "rome"]
    stricter = space.run("ImportantTokens", source=space.folder / "input.txt", min_queries=3)
    assert stricter.ran == ["LabelTokens"]
    assert dict(space.tsv("important_tokens.tsv"))["rome"] == "REGULAR"


def test_the_worked_example_of_pseudo_synonyms(space):
    queries = (
        "buy cheap house\nbuy big house\nbuy new house\n"
        "rent cheap car\nrent new car\nrent Volkswagen car\n"
    )
    assert result(space, "PseudoSynonyms", queries * 2) == [["cheap", "new", "2"]]
    assert space.parquet("pseudo_synonyms.parquet") == [("cheap", "new", 2)]


def test_the_worked_example_of_top_terms(space):
    terms = (
        "cheap blue smartphone Barcelona cheap cheap Barcelona smartphone cheap Barcelona cheap "
        "Barcelona smartphone blue cheap Barcelona"
    )
    rows = result(space, "TopTerms", terms, counters=2)
    assert rows == [["Barcelona", "2", "6"], ["cheap", "2", "6"]]
    exact = result(space, "TopTerms", terms, counters=10**12)
    assert exact == [[word, count, count] for word, count in oracle.word_count(terms)]


@pytest.mark.parametrize("workflow", EXACT)
@pytest.mark.parametrize("options", [{}, {"memory": "600K"}, {"tasks": 5}], ids=str)
def test_any_layout_of_the_work_gives_the_slow_answer(space, workflow, options):
    text = oracle.made_up_queries(1, 2500)
    expected = EXACT[workflow][1](text)
    assert len(expected) > 250
    assert result(space, workflow, text, **options) == expected


@pytest.mark.parametrize("least", [1, 3])
def test_min_contexts(space, least):
    text = oracle.made_up_queries(2, 1500)
    rows = result(space, "PseudoSynonyms", text, min_contexts=least)
    assert rows == oracle.pseudo_synonyms(text, least) != []


def test_a_context_with_many_words_is_searched_rather_than_scanned(space):
    crowd = "".join(f"route {number} map\n" for number in range(300_000))
    rows = result(space, "PseudoSynonyms", crowd + "a 7 b\na 66 b\na x b\n")
    assert rows == [["66", "7", "2"]]


@pytest.mark.parametrize("options", [{}, {"memory": "600K"}, {"tasks": 7}], ids=str)
def test_the_bounds_of_top_terms_hold_for_any_split(space, options):
    text = oracle.made_up_queries(3, 3000)
    assert_within_bounds(result(space, "TopTerms", text, counters=30, **options), text, 30)


def test_counters_that_do_not_fit_are_refused(space):
    source = space.write("numbers.txt", " ".join(map(str, range(200_000))))
    outcome = space.attempt("TopTerms", source=source, counters=10**9, memory="40M")
    assert outcome.status == 2
    assert "--counters" in outcome.error


@pytest.mark.parametrize("workflow", EXACT)
def test_real_queries(space, workflow):
    content = real_data("trec-queries/queries.txt").read_bytes()
    assert result(space, workflow, content) == EXACT[workflow][1](decode(content))


def test_top_terms_of_real_queries(space):
    content = real_data("trec-queries/queries.txt").read_bytes()
    assert_within_bounds(result(space, "TopTerms", content, tasks=3), decode(content), 1000)


def test_a_corpus_on_one_long_line_is_cut_between_words(space):
    text = "alpha beta Alpha " * 150_000
    rows = result(space, "WordCount", text, tasks=3, case="lower")
    assert rows == [["alpha", "300000"], ["beta", "150000"]]


def test_files_in_any_encoding_add_up_and_a_new_one_is_read_alone(space):
    space.write("in/1.txt", "café olé".encode("utf-16"))
    space.write("in/2.txt.gz", gzip.compress("café\r\n".encode("utf-8-sig")))
    space.run("WordCount", source=space.folder / "in")
    space.write("in/3.txt", "un café très noir".encode("cp1252"))
    space.run("WordCount", source=space.folder / "in")
    assert space.parquet("word_count.parquet")[:2] == [("café", 3), ("noir", 1)]
    counted = [m for m in space.manifests("WordCount") if m.step == "CountWords"]
    earlier, later = sorted((set(manifest.pieces()) for manifest in counted), key=len)
    assert earlier < later


@pytest.mark.parametrize("workflow", ["WordCount", "PseudoSynonyms"])
def test_small_files_that_were_read_together_can_leave_one_by_one(space, workflow):
    texts = [oracle.made_up_queries(seed, 9, words=12) for seed in range(150)]
    paths = [space.write(f"in/{at}.txt", text) for at, text in enumerate(texts)]
    name, slow = EXACT[workflow]
    while len(paths) > 147:
        space.run(workflow, source=space.folder / "in")
        assert space.tsv(name) == slow("".join(texts))
        paths.pop(70).unlink()
        texts.pop(70)


def test_lines_with_zero_bytes_are_rejected(space):
    text = "one two\n" * 200 + "junk\0here\n"
    assert result(space, "WordCount", text) == [["one", "200"], ["two", "200"]]
    ((_, line, reason, _),) = space.tsv("rejects/WordCount/source.tsv")[-1:]
    assert (line, reason) == ("201", "it has a zero byte, so it is not text")


@pytest.mark.parametrize("workflow", [*EXACT, "TopTerms"])
def test_text_without_a_word_publishes_nothing(space, workflow):
    outcome = space.attempt(workflow, source=space.write("marks.txt", "?!\n...\n"))
    assert "The result is empty" in outcome.error
    assert not list(space.out.glob("*.tsv"))


@pytest.mark.parametrize("seed", range(6))
def test_any_bytes_give_words_or_a_clear_error(space, seed):
    rng = random.Random(seed)
    content = rng.randbytes(3000).replace(b"\0", b"\0" if seed % 3 == 0 else b" ")
    outcome = space.attempt("WordCount", source=space.write("noise", content), tasks=3)
    if outcome.status:
        assert "noise" in outcome.error
    else:
        assert sum(int(n) for _, n in space.tsv("word_count.tsv")) > 100
