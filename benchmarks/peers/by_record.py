"""Textbook mrjob text and graph jobs: python -m benchmarks.peers.by_record JOB FILE"""

import itertools
import re
import sys
from collections import Counter

from mrjob.job import MRJob
from mrjob.step import MRStep

WORD = re.compile(r"\w+(?:'\w+)*")


class WordCount(MRJob):
    def mapper(self, _, line):
        for word in WORD.findall(line):
            yield word, 1

    def combiner(self, word, counts):
        yield word, sum(counts)

    def reducer(self, word, counts):
        yield word, sum(counts)


class ImportantTokens(WordCount):
    def mapper(self, _, line):
        for word in set(WORD.findall(line)):
            yield word, 1

    def reducer(self, word, counts):
        yield word, "IMPORTANT" if sum(counts) >= 2 else "REGULAR"


class TopTerms(MRJob):
    """Misra-Gries within each mapper, so next to nothing is shuffled."""

    COUNTERS = 1000

    def mapper_init(self):
        self.counts = {}

    def mapper(self, _, line):
        for word in WORD.findall(line):
            if word in self.counts or len(self.counts) < self.COUNTERS:
                self.counts[word] = self.counts.get(word, 0) + 1
            else:
                self.counts = {term: n - 1 for term, n in self.counts.items() if n > 1}

    def mapper_final(self):
        yield None, self.counts

    def reducer(self, _, summaries):
        ranked = sum(map(Counter, summaries), Counter()).most_common()
        cut = ranked[self.COUNTERS][1] if len(ranked) > self.COUNTERS else 0
        yield from ((term, n - cut) for term, n in ranked if n > cut)


class PseudoSynonyms(MRJob):
    def steps(self):
        return [MRStep(mapper=self.contexts, reducer=self.pairs), MRStep(reducer=self.count)]

    def contexts(self, _, line):
        words = WORD.findall(line)
        for left, word, right in zip(words, words[1:], words[2:], strict=False):
            yield (left, right), word

    def pairs(self, _, words):
        for pair in itertools.combinations(sorted(set(words)), 2):
            yield pair, 1

    def count(self, pair, ones):
        if (contexts := sum(ones)) >= 2:
            yield pair, contexts


class IncomingLinks(MRJob):
    def mapper(self, _, line):
        source, target = line.split()
        yield target, source

    def reducer(self, page, sources):
        yield page, sorted(set(sources))


class MutualFriends(MRJob):
    def steps(self):
        return [MRStep(mapper=self.both_ways, reducer=self.to_pairs), MRStep(reducer=self.common)]

    def both_ways(self, _, line):
        one, other = line.split()
        if one != other:
            yield from ((one, other), (other, one))

    def to_pairs(self, person, friends):
        friends = list(set(friends))
        for friend in friends:
            yield sorted([person, friend]), friends

    def common(self, pair, lists):
        if shared := set(next(lists)).intersection(next(lists)):
            yield pair, sorted(shared)


if __name__ == "__main__":
    globals()[sys.argv.pop(1)].run()
