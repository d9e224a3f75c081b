"""Workflows on Unicode text, or on search queries with one to a line."""

from collections import Counter
from typing import Any

from mr.store import StorePath
from tasks import text
from tasks.parameters import Choice, Count
from tasks.run import Run
from tasks.step import Step
from tasks.vocabulary import Vocabulary
from workflow.base import Workflow


class TextWorkflow(Workflow):
    case = Choice(["keep", "lower"], "keep", "lower makes Rome and rome one word")

    def reading(self, run: Run) -> dict[str, Any]:
        return {"source": run.sources["source"], "case": self.case}

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        distinct = f", {counters['distinct']:,} distinct" * ("distinct" in counters)
        return {"tokens": f"{counters['tokens']:,}{distinct}"}

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        from workflow.samples import write_query_sample

        return write_query_sample(folder)


class WordCount(TextWorkflow):
    """How often each word occurs."""

    def pipeline(self, run: Run) -> list[Step]:
        vocabulary = Vocabulary.of(run, chunks=text.CountWords.of(run, **self.reading(run)))
        return [text.RankWords.of(run, vocabulary=vocabulary)]


class TopTerms(TextWorkflow):
    """The most frequent words, with bounds on their counts, in fixed memory."""

    counters = Count(1000, "k: every term with over 1 / (k + 1) of all tokens is found")

    def pipeline(self, run: Run) -> list[Step]:
        summaries = text.SummariseTerms.of(run, **self.reading(run), counters=self.counters)
        return [text.MergeSummaries.of(run, summaries=summaries, counters=self.counters)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        terms = (
            f"{counters['result_rows']:,}; no other occurs over {counters['largest_error']:,} times"
        )
        return super().figures(counters) | {"terms": terms}


class ImportantTokens(TextWorkflow):
    """Which tokens occur in several queries."""

    min_queries = Count(2, "the queries that an important token must be in")

    def pipeline(self, run: Run) -> list[Step]:
        vocabulary = Vocabulary.of(run, chunks=text.CountQueries.of(run, **self.reading(run)))
        return [text.LabelTokens.of(run, vocabulary=vocabulary, min_queries=self.min_queries)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        return super().figures(counters) | {"important": f"{counters['important']:,}"}


class PseudoSynonyms(TextWorkflow):
    """Words that are seen between the same neighbours."""

    min_contexts = Count(2, "the distinct contexts that a pair must have in common")

    def pipeline(self, run: Run) -> list[Step]:
        queries = text.ParseQueries.of(run, **self.reading(run))
        words = Vocabulary.of(run, chunks=queries)
        contexts = text.Contexts.of(run, chunks=queries, vocabulary=words)
        least = self.min_contexts
        return [text.WordPairs.of(run, vocabulary=words, pairs=contexts, min_contexts=least)]

    def figures(self, counters: Counter[str]) -> dict[str, str]:
        pairs = f"{counters['result_rows']:,}, from {counters['contexts']:,} shared contexts"
        return super().figures(counters) | {"pairs": pairs}
