"""The definitions, slowly and obviously: dictionaries, loops and exact fractions."""

import itertools
import math
from collections import defaultdict
from fractions import Fraction

import numpy as np


def canonical(item, aliases):
    path = []
    while item in aliases and item not in path:
        path.append(item)
        item = aliases[item]
    return min(path[path.index(item) :], key=str.encode) if item in path else item


def vectors(rows, *, counts=False, log=False, aliases=None):
    """{item: {user: value}} from (user, item, value[, time]) rows."""
    met = defaultdict(list)
    for user, item, value, *time in rows:
        key = canonical(str(item), aliases or {}), str(user)
        met[key].append((time[0] if time else -math.inf, Fraction(str(value))))
    by_item = defaultdict(dict)
    for (item, user), repeats in met.items():
        if counts:
            value = sum(value for _, value in repeats)
        else:
            latest = [value for time, value in repeats if time == max(repeats)[0]]
            value = sum(latest) / len(latest)
        if not log:
            by_item[item][user] = value
        elif value > 0:
            by_item[item][user] = max(math.floor(math.log(value)) + 1, 1)
    return dict(by_item)


def correlation(xs, ys):
    mean_x, mean_y = Fraction(sum(xs), len(xs)), Fraction(sum(ys), len(ys))
    covariance = sum((x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True))
    variances = sum((x - mean_x) ** 2 for x in xs) * sum((y - mean_y) ** 2 for y in ys)
    return covariance / math.sqrt(variances) if variances else 0.0


def pearson(xs, ys, everyone):
    n, r = len(xs), max(-0.9999, min(correlation(xs, ys), 0.9999))
    lower = math.tanh(math.atanh(r) - 1.96 / math.sqrt(n - 3))
    return lower * (n / (n + 20)) ** 2 * math.log(n) / math.log(everyone)


def cosine(a, b):
    norms = math.sqrt(sum(x * x for x in a.values()) * sum(y * y for y in b.values()))
    return sum(a[user] * b[user] for user in a if user in b) / norms if norms else 0.0


def llr(n, a, b, everyone):
    cells = [
        (n, a * b),
        (a - n, a * (everyone - b)),
        (b - n, (everyone - a) * b),
        (everyone - a - b + n, (everyone - a) * (everyone - b)),
    ]
    total = 2 * sum(seen * math.log(seen * everyone / margins) for seen, margins in cells if seen)
    return total if n * everyone > a * b else 0.0


def bm25_weighted(by_item, k1=2, b=0.75):
    counts = {item: {u: max(v, 0) for u, v in users.items()} for item, users in by_item.items()}
    mean = sum(sum(users.values()) for users in counts.values()) / len(counts)
    items_of = defaultdict(int)
    for user in itertools.chain.from_iterable(counts.values()):
        items_of[user] += 1
    return {
        item: {
            user: math.log(len(counts) / items_of[user])
            * (tf * (k1 + 1) / (tf + k1 * (1 - b + b * sum(users.values()) / mean)))
            for user, tf in users.items()
        }
        for item, users in counts.items()
    }


def score(measure, a, b, common, everyone):
    n, xs, ys = len(common), [a[user] for user in common], [b[user] for user in common]
    return {
        "pearson": lambda: pearson(xs, ys, everyone) if n >= 4 else 0.0,
        "correlation": lambda: correlation(xs, ys),
        "cosine": lambda: cosine(a, b),
        "bm25": lambda: cosine(a, b),
        "ochiai": lambda: n / math.sqrt(len(a) * len(b)),
        "jaccard": lambda: n / (len(a) + len(b) - n),
        "llr": lambda: llr(n, len(a), len(b), everyone),
        "probability": lambda: n / len(a),
        "lift": lambda: n * everyone / (len(a) * len(b)),
    }[measure]()


def ranked(candidates, top):
    """Of (id, score, support)."""
    positive = [candidate for candidate in candidates if candidate[1] > 0]
    return sorted(positive, key=lambda c: (-round(c[1], 9), -c[2], c[0].encode()))[:top]


def related(by_item, measure="pearson", min_common=20, top=25, shrink=0, listable=lambda _: True):
    """Rows of (item, related item, score, common users)."""
    everyone = len(set().union(*by_item.values()))
    if measure == "bm25":
        by_item = bm25_weighted(by_item)
    eligible = sorted((i for i in by_item if len(by_item[i]) >= min_common), key=str.encode)
    rows = []
    for item in eligible:
        candidates = []
        for other in filter(listable, eligible):
            common = by_item[item].keys() & by_item[other].keys()
            if other != item and len(common) >= min_common:
                value = score(measure, by_item[item], by_item[other], common, everyone)
                candidates.append(
                    (other, value * len(common) / (len(common) + shrink), len(common))
                )
        rows += [(item, *candidate) for candidate in ranked(candidates, top)]
    return rows


def recommended(by_item, lists, top):
    """Rows of (user, item, score) from rows of related items."""
    items_of, list_of = defaultdict(set), defaultdict(list)
    for item, users in by_item.items():
        for user in users:
            items_of[user].add(item)
    for item, other, value, *_ in lists:
        list_of[item].append((other, value))
    rows = []
    for user in sorted(items_of, key=str.encode):
        totals = defaultdict(float)
        for other, value in itertools.chain(*(list_of[item] for item in items_of[user])):
            totals[other] += value
        unseen = [(item, total, 0) for item, total in totals.items() if item not in items_of[user]]
        rows += [(user, item, total) for item, total, _ in ranked(unseen, top)]
    return rows


def ease(by_item, most=5000, penalty=50, top=25, shrink=0, listable=lambda _: True):
    """By the definition: a ridge regression of each item's column on all the others."""
    items = sorted(by_item, key=lambda item: (-len(by_item[item]), item.encode()))[:most]
    users = sorted(set().union(*by_item.values()))
    presence = np.array([[user in by_item[item] for item in items] for user in users], float)
    candidates = defaultdict(list)
    for at, target in enumerate(items):
        others = np.delete(presence, at, axis=1)
        gram = others.T @ others + penalty * np.eye(len(items) - 1)
        weights = np.linalg.solve(gram, others.T @ presence[:, at])
        for item, weight in zip(items[:at] + items[at + 1 :], weights, strict=True):
            n = len(by_item[item].keys() & by_item[target].keys())
            if n and listable(target):
                candidates[item].append((target, weight * n / (n + shrink), n))
    order = sorted(candidates, key=str.encode)
    return [(item, *candidate) for item in order for candidate in ranked(candidates[item], top)]


def filled(rows, fill, top):
    """Each item's rows, then those of `fill` with other items."""
    lists = defaultdict(dict)
    for row in [*rows, *fill]:
        lists[row[0]].setdefault(row[1], row)
    return [row for item in sorted(lists, key=str.encode) for row in [*lists[item].values()][:top]]


def judged(picks, held, item_count):
    """`picks` and `held` give each user's items. Only users with held items count."""
    figures, shown = [], set()
    for user, wanted in held.items():
        top = picks.get(user, [])[:10]
        hits = [place for place, item in enumerate(top) if item in wanted]
        ideal = sum(1 / math.log2(place + 2) for place in range(min(len(wanted), 10)))
        gain = sum(1 / math.log2(place + 2) for place in hits)
        figures.append((gain / ideal, len(hits) / len(wanted), bool(hits)))
        shown.update(top)
    means = zip(["ndcg@10", "recall@10", "hit_rate@10"], np.mean(figures, axis=0), strict=True)
    return {**dict(means), "coverage": len(shown) / item_count}
