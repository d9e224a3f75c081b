"""The seven measures and the evaluation, as slowly and plainly as they are defined."""

import math
from collections import Counter, defaultdict

from tests.related.oracle import ranked

MEASURES = ["tf_u", "tf_i", "cos_tf", "cos_tfidf", "bm25_u", "bm25_i", "cos_bm25"]


class Profiles:
    def __init__(self, pairs, k1, b):
        self.tf = defaultdict(Counter)
        for owner, tag in pairs:
            self.tf[owner][tag] += 1
        spread = Counter(tag for tags in self.tf.values() for tag in tags)
        mean_size = len(pairs) / len(self.tf)
        self.largest = max(max(tags.values()) for tags in self.tf.values())
        self.tfidf, self.bm25 = defaultdict(dict), defaultdict(dict)
        for owner, tags in self.tf.items():
            damping = k1 * (1 - b + b * tags.total() / mean_size)
            for tag, tf in tags.items():
                idf = math.log(len(self.tf) / spread[tag])
                self.tfidf[owner][tag] = tf * idf
                self.bm25[owner][tag] = idf * tf * (k1 + 1) / (tf + damping)


def cosine(left, right):
    norms = math.hypot(*left.values()) * math.hypot(*right.values())
    return sum(left[tag] * right[tag] for tag in right if tag in left) / norms if norms else 0


class Site:
    def __init__(self, rows, k1=2, b=0.75):
        self.rows = {(user, item, tag.strip().casefold()) for user, item, tag in rows}
        self.users = Profiles([(user, tag) for user, _, tag in self.rows], k1, b)
        self.items = Profiles([(item, tag) for _, item, tag in self.rows], k1, b)
        self.tagged = {(user, item) for user, item, _ in self.rows}

    def scores(self, user, item):
        users, items = self.users, self.items
        shared = [tag for tag in items.tf[item] if tag in users.tf[user]]
        if not shared:
            return dict.fromkeys(MEASURES, 0)
        return {
            "tf_u": sum(users.tf[user][tag] for tag in shared) / users.largest,
            "tf_i": sum(items.tf[item][tag] for tag in shared) / items.largest,
            "cos_tf": cosine(users.tf[user], items.tf[item]),
            "cos_tfidf": cosine(users.tfidf[user], items.tfidf[item]),
            "bm25_u": sum(users.bm25[user][tag] for tag in shared),
            "bm25_i": sum(items.bm25[item][tag] for tag in shared),
            "cos_bm25": cosine(users.bm25[user], items.bm25[item]),
        }

    def rankings(self, user, candidates, top=None):
        """By measure, (item, score, 0) from the best down."""
        new = [item for item in self.items.tf if (user, item) not in self.tagged]
        scores = {item: self.scores(user, item) for item in new if item in candidates}
        return {
            measure: ranked([(item, each[measure], 0) for item, each in scores.items()], top)
            for measure in MEASURES
        }

    def lists(self, top=25, users=None):
        """By measure, rows of user, item and score."""
        rows = {measure: [] for measure in MEASURES}
        for user in sorted(users or self.users.tf, key=str.encode):
            for measure, ranking in self.rankings(user, self.items.tf, top).items():
                rows[measure] += [(user, item, score) for item, score, _ in ranking]
        return rows


def metrics(ranking, wanted):
    ranks = [rank for rank, (item, *_) in enumerate(ranking, 1) if item in wanted]
    ideal = sum(1 / math.log2(rank + 1) for rank in range(1, len(wanted) + 1))
    return {
        **{f"p@{depth}": sum(rank <= depth for rank in ranks) / depth for depth in (5, 10, 20)},
        "map": sum(found / rank for found, rank in enumerate(ranks, 1)) / len(wanted),
        "ndcg": sum(1 / math.log2(rank + 1) for rank in ranks) / ideal,
    }


def evaluation(rows, folds, **shape):
    """By (measure, metric). Each of `folds` is a set of held-out (user, item) pairs."""
    figures = defaultdict(list)
    for held in folds:
        site = Site([row for row in rows if row[:2] not in held], **shape)
        candidates = {item for _, item in held}
        popularity = Counter(item for _, item in site.tagged)
        for user in {user for user, _ in held}:
            new = [item for item in candidates if (user, item) not in site.tagged]
            popular = ranked([(item, popularity[item], 0) for item in new], None)
            wanted = {item for owner, item in held if owner == user}
            for measure, ranking in (
                site.rankings(user, candidates) | {"popular": popular}
            ).items():
                for metric, value in metrics(ranking, wanted).items():
                    figures[measure, metric].append(value)
    return {key: sum(values) / len(values) for key, values in figures.items()}
