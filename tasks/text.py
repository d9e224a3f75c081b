"""The steps of the text workflows. Each begins by tokenising, which keeps only what it needs."""

from tasks.parse import ParseTable
from tasks.step import Step


class CountWords(ParseTable):
    """Each chunk's words, with their counts."""

    job = "mr.text.parse:CountWordsJob"


class RankWords(Step):
    """All words, most frequent first."""

    job = "mr.text.word_count:RankWordsJob"


class SummariseTerms(ParseTable):
    """A Misra-Gries summary of each chunk."""

    job = "mr.text.parse:SummariseTermsJob"


class MergeSummaries(Step):
    """One summary, with bounds on each term's count."""

    job = "mr.text.top_terms:MergeSummariesJob"


class CountQueries(ParseTable):
    """Each chunk's tokens, with the number of queries that have them."""

    job = "mr.text.parse:CountQueriesJob"


class LabelTokens(Step):
    """All tokens, as IMPORTANT or REGULAR."""

    job = "mr.text.important_tokens:LabelTokensJob"


class ParseQueries(ParseTable):
    """Each chunk's queries, as codes into its own words."""

    job = "mr.text.parse:ParseQueriesJob"


class Contexts(Step):
    """Each word's contexts, of those that it shares with another word."""

    job = "mr.text.contexts:ContextsJob"


class WordPairs(Step):
    """The pairs of words that have enough contexts in common."""

    job = "mr.text.synonyms:WordPairsJob"
