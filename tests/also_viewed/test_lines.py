"""The log parser and its rules, without the steps after it."""

import random
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from mr.also_viewed.log_fields import BLANK, FAULTS, GOOD, find_log_fields
from mr.also_viewed.pages import pages_of
from mr.also_viewed.parse import ParseLogsJob
from mr.also_viewed.views import find_views
from mr.columns import text_buffers, texts_of
from mr.errors import InputError
from mr.tables.buckets import BUCKETS, Partition
from tests.also_viewed.logs import line, random_lines
from tests.tables.jobs import job_in, source_of
from workflow.also_viewed import AlsoViewed

RULES = AlsoViewed().rules()
TIME = "[10/Oct/2000:13:55:36 -0700]"


def scanned(log):
    text = np.frombuffer(bytearray(log.encode() + b"\n" * 9), np.uint8)
    return text, find_log_fields(text, len(text) - 9)


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (f'h - - {TIME} "GET /a HTTP/1.0" 200 -', ["h", "", "GET", "/a", ""]),
        (f'h\t-\tal\t{TIME}\t"GET /a"\t200\t1\t"-"\t"X"\r\n', ["h", "al", "GET", "/a", "X"]),
        (f'::1 - Al B {TIME} "GET /a b HTTP/2.0" 200 1', ["::1", "Al B", "GET", "/a b", ""]),
        (f'h - "" {TIME} "-" 200 1 "-" "-" 0.003 "more"', ["h", "", "-", "", ""]),
        (
            rf'h - - {TIME} "GET /\" x" 200 1 "\" r" "A \"b\" \\"',
            ["h", "", "GET", r"/\" x", r"A \"b\" \\"],
        ),
        (f'h - - {TIME} "GET /a"b HTTP/1.0" 200 1', ["h", "", "GET", '/a"b', ""]),
    ],
)
def test_fields(log, expected):
    text, fields = scanned(log)
    assert (fields.verdicts.tolist(), fields.statuses[0]) == ([GOOD], 200)
    spans = zip(fields.starts[:, 0], fields.stops[:, 0], strict=True)
    assert [text[start:stop].tobytes().decode() for start, stop in spans] == expected


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ('{"host": "h"}', "not Common or Combined"),
        (f'site:80 h - - {TIME} "GET /" 200 1', "more fields"),
        ('h - - [2000-10-10T13:55:36+00:00] "GET /" 200 1', "the time is not like"),
        (f"h - - {TIME} GET / 200 1", 'no "request"'),
        (f'h - - {TIME} "GET /', 'no "request"'),
        (f'h - - {TIME} "GET /" 200', "no status and bytes"),
        (f'h - - {TIME} "GET /" 2000 1', "no status and bytes"),
        (f'h - - {TIME} "GET /" 200 1 "-" "Mozi', "no closing quote"),
    ],
)
def test_faults(log, reason):
    first, second, third = scanned(f"# a comment\n{log}\n{line('h', '/')}")[1].verdicts
    assert (first, third) == (BLANK, GOOD)
    assert reason in FAULTS[second]


def test_times_agree_with_datetime():
    rng = random.Random(1)
    zones = [timezone(timedelta(minutes=15 * rng.randint(-48, 56))) for _ in range(2000)]
    times = [datetime.fromtimestamp(rng.randrange(1 << 33), zone) for zone in zones]
    log = "".join(f'h - - [{time:%d/%b/%Y:%H:%M:%S %z}] "GET /" 200 1\n' for time in times)
    assert scanned(log)[1].times.tolist() == [time.timestamp() for time in times]


def test_who_is_one_visitor():
    visitors = [
        [line("a", "/"), line("a", "/", agent="-")],
        [line("a", "/", agent="Firefox")],
        [line("b", "/", agent="Firefox")],
        [line("b", "/", user="a", agent="Firefox"), line("c", "/", user="a")],
        [line("aF", "/", agent="irefox")],
    ]
    views = find_views(*scanned("".join(map("".join, visitors))), RULES)
    assert views.visitors.codes.tolist() == [0, 0, 1, 2, 3, 3, 4]


@pytest.mark.parametrize(
    ("target", "options", "page"),
    [
        ("/product.php?id=7", {}, "/product.php?id=7"),
        ("/p?utm_source=x&id=7&GCLID=y&&b=#top", {}, "/p?id=7&b="),
        ("/p?PHPSESSID=1&access_token=2&user%5Bpassword%5D=3&api_key=4", {}, "/p"),
        ("/cart;jsessionid=1F;v=2?id=7", {}, "/cart;v=2?id=7"),
        ("/p?id=7;sid=1F", {}, "/p?id=7"),
        ("/p?id=7&amp;sid=1F&amp;b=1", {}, "/p?id=7&b=1"),
        ("/in?next=/cart%3Ftoken%3Dabc&to=Al%40Example.com&lang=en", {}, "/in?lang=en"),
        ("http://al:secret@site/p", {}, "http://site/p"),
        ("/p?side=1&keyword=2&author=3", {}, "/p?side=1&keyword=2&author=3"),
        ("/p?sid=7&token=1", {"keep_parameters": ["sid"]}, "/p?sid=7"),
        ("/p?ab_x=1&a.b=2&axb=3", {"drop_parameters": ["ab_*", "a.b"]}, "/p?axb=3"),
        ("/p?utm_source=x", {"query": "keep"}, "/p?utm_source=x"),
        ("/p;jsessionid=1?id=7", {"query": "drop"}, "/p"),
    ],
)
def test_pages(target, options, page):
    pages, _ = pages_of(texts_of(["/first?a=1", target, "/last"]), replace(RULES, **options))
    assert pages[1].as_py() == page


@pytest.mark.parametrize(
    ("agent", "is_crawler"),
    [
        ("Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)", True),
        ("Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/120.0 Safari/537.36", True),
        ("python-requests/2.31", True),
        ("Go-http-client/1.1", True),
        ("Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/96.0 Mobile Safari/537.36", False),
        ("Mozilla/5.0 (Linux; Android 9; Google Pixel Build/PQ3A) Chrome/96.0", False),
        ("Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; .NET CLR 2.0.50727)", False),
    ],
)
def test_crawlers(agent, is_crawler):
    views = find_views(*scanned(line("h", "/", agent=agent)), RULES)
    assert views.discarded["crawler"] == is_crawler


def parsed(folder, content, **resources):
    """The views, the counters and the rejected texts."""
    (folder / "log").write_bytes(content)
    job = job_in(folder, ParseLogsJob, threads=1, **resources)
    job.source, job.rules, job.parsed_before = source_of(folder / "log"), RULES, []
    views, counters, rejects = Counter(), Counter(), []
    for part in (part for split in job.splits() for part in job.map_split(split)):
        counters.update(part.counters)
        if "rejects" in part.pieces:
            rejects += job.read(part.pieces["rejects"]).texts("text").to_pylist()
        if "rows" in part.pieces:
            file = job.read(part.pieces["rows"])
            rows, pages = Partition([file], 0, BUCKETS), file.texts("item.ids").to_pylist()
            digests = text_buffers(rows.keys().ids)[1].reshape(-1, 16)[rows.keys().of_row]
            viewed = [pages[code] for code in file.array("item")]
            views.update(zip(map(bytes, digests), viewed, rows.numbers("moment"), strict=True))
    return views, +counters, rejects


def test_a_split_at_any_offset_gives_the_same_views(tmp_path):
    lines = [line("a", "/é"), "broken\r\n", "\r", line("b", "/2", agent="X").strip()]
    content = "".join(lines).encode()
    whole = parsed(tmp_path, content)
    assert (whole[0].total(), whole[2]) == (2, ["broken"])
    for tasks in (2, 3, 7, len(content)):  # the last cuts at every byte
        assert parsed(tmp_path, content, tasks=tasks) == whole


@pytest.mark.parametrize("seed", range(25))
def test_any_bytes_give_views_discards_rejects_or_a_clear_error(tmp_path, seed):
    rng = random.Random(seed)
    content = bytearray("".join(random_lines(seed, 200)).encode())
    alphabet = rng.choice([bytes(range(256)), b' \t\r\n"[]\\-?&;#%\xff'])
    for _ in range(rng.choice([30, 300, 5000])):
        at = rng.randrange(4, len(content))
        content[at : at + rng.randrange(4)] = rng.choices(alphabet, k=rng.randrange(4))
    del content[rng.randrange(len(content) // 2, len(content)) :]
    if b"\0" in content[:1024]:
        with pytest.raises(InputError, match="not text"):
            parsed(tmp_path, content)
        content[:1024] = content[:1024].replace(b"\0", b"")
        content[:0] = b"\n" * 1024
    views, counters, rejects = whole = parsed(tmp_path, content)
    lines = [text for text in content.splitlines() if text.lstrip(b" \t")[:1] not in b"#"]
    assert counters["source_rows"] + len(rejects) == len(lines)
    discards = sum(count for name, count in counters.items() if name.startswith("discarded"))
    assert views.total() + discards == counters["source_rows"]
    assert parsed(tmp_path, content, tasks=rng.randint(2, 5)) == whole
