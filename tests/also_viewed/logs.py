"""Made-up logs, and the definition of AlsoViewed in plain Python."""

import itertools
import random
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime

import pytest

LINE = re.compile(
    r'(\S+) \S+ (\S+) \[(.*?)\] "(\S+) (.*?)(?: HTTP/\S+)?" (\d+) \S+(?: ".*" "(.*)")?'
)


def line(host, target, *, user="-", method="GET", status=200, agent=None, second=0):
    time = datetime.fromtimestamp(1e9 + second, UTC).strftime("%d/%b/%Y:%H:%M:%S %z")
    combined = "" if agent is None else f' "-" "{agent}"'
    return f'{host} - {user} [{time}] "{method} {target} HTTP/1.1" {status} 512{combined}\n'


def log_of(*visitors):
    """Each visitor is a list of the targets that it asks for."""
    return "".join(
        line(f"192.0.2.{at}", target) for at, targets in enumerate(visitors) for target in targets
    )


def random_lines(seed, count=1500):
    rng = random.Random(seed)
    return [
        line(
            rng.choice(["203.0.113.{}", "2001:db8::{}", "h{}.example"]).format(rng.randrange(25)),
            rng.choice(["/{}", "/é/{}", "/p.php?id={}", "/{}.gif"]).format(rng.randrange(15)),
            user=rng.choice(["-"] * 12 + ["alice", "bob"]),
            method=rng.choice(["GET"] * 8 + ["HEAD", "POST"]),
            status=rng.choice([200] * 6 + [304, 302, 404]),
            agent=rng.choice([None, "Firefox", "Safari", "Googlebot"]),
            second=rng.randrange(20_000),
        )
        for _ in range(count)
    ]


def slow_visits(lines, gap=None):
    """A set of pages for each visitor, or for each visit."""
    views = defaultdict(list)
    for text in lines:
        host, user, time, method, page, status, agent = LINE.fullmatch(text.strip()).groups()
        asset = page.partition("?")[0].lower().endswith((".gif", ".jpg", ".jpeg", ".xbm", ".map"))
        counts = method == "GET" and (status[0] == "2" or status == "304")
        if counts and not asset and "bot" not in (agent or ""):
            second = datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z").timestamp()
            views[user if user != "-" else (host, agent)].append((second, page.strip(" ?")))
    visits = []
    for own in views.values():
        last = None
        for second, page in sorted(own):
            if last is None or (gap and second - last > gap):
                visits.append(set())
            visits[-1].add(page)
            last = second
    return visits


def slow_lists(visits, top=25, min_common=2):
    seen = Counter(page for pages in visits for page in pages)
    pairs = Counter(pair for pages in visits for pair in itertools.permutations(pages, 2))
    lists = defaultdict(list)
    for (a, b), n in sorted(pairs.items(), key=lambda pair: (-pair[1], pair[0])):
        if n >= min_common and n * len(visits) > seen[a] * seen[b]:
            lists[a].append((a, b, n / seen[a], n / seen[a] / (seen[b] / len(visits)), n))
    return [row for page in sorted(lists) for row in lists[page][:top]]


def assert_lists(space, expected):
    assert expected
    assert space.parquet("also_viewed.parquet") == [pytest.approx(row) for row in expected]
