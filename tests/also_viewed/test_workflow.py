import gzip
import random

import pyarrow.parquet as pq
import pytest

from tests.also_viewed.logs import (
    assert_lists,
    line,
    log_of,
    random_lines,
    slow_lists,
    slow_visits,
)
from tests.support import real_data

FOUR_VISITORS = log_of(["/A", "/B"], ["/A", "/B", "/A"], ["/A", "/C"], ["/C"])


def test_probability_and_lift(space):
    space.run("AlsoViewed", source=space.write("access.log", FOUR_VISITORS), min_common=1)
    assert space.tsv("also_viewed.tsv") == [
        ["/A", "/B", "0.666667", "1.333333", "2"],
        ["/B", "/A", "1.000000", "1.333333", "2"],
    ]


def test_lift_filters_before_the_cut(space):
    log = log_of(["/", "/A", "/B"], ["/", "/A", "/B"], ["/", "/A"], ["/"])
    space.run("AlsoViewed", source=space.write("access.log", log), top=1)
    assert [row[:2] for row in space.tsv("also_viewed.tsv")] == [["/A", "/B"], ["/B", "/A"]]


@pytest.mark.parametrize("gap", [None, 3000])
def test_any_order_and_layout_gives_the_slow_result(space, gap):
    lines, published = random_lines(gap), set()
    options = {"top": 4, "session_gap": gap and f"{gap}s"}
    for number, layout in enumerate([{}, {"tasks": 5}, {"memory": "1M"}]):
        random.Random(number).shuffle(lines)
        space.out, source = space.folder / str(number), space.write("access.log", "".join(lines))
        space.run("AlsoViewed", source=source, **options, **layout)
        assert_lists(space, slow_lists(slow_visits(lines, gap), top=4))
        published.add((space.out / "also_viewed.tsv").read_bytes())
    assert len(published) == 1


@pytest.mark.parametrize("days", [3, 150])
def test_rotated_logs_come_and_go(space, days):
    lines = random_lines(days)
    files = ["".join(lines[day::days]) for day in range(days)]
    space.write("logs/access.log", "")
    for day in range(1, days):
        space.write(f"logs/access.log.{day}.gz", gzip.compress(files[day].encode()))
    space.run("AlsoViewed", source="logs")
    space.write("logs/access.log", files[0].replace(" ", "\t"))
    (space.folder / "logs/access.log.2.gz").unlink()
    space.run("AlsoViewed", source="logs")
    kept = [text for at, text in enumerate(lines) if at % days != 2]
    assert_lists(space, slow_lists(slow_visits(kept)))


def test_discards_are_counted_by_reason(space):
    others = [
        *[line("h", "/A", method="POST")] * 2,
        *[line("h", "/A", status=404)] * 3,
        *[line("h", "*")] * 4,
        *[line("h", "/app.JS?v=2")] * 5,
        *[line("h", "/private")] * 6,
        *[line("h", "/A", agent="curl/8.5")] * 7,
    ]
    source = space.write("access.log", FOUR_VISITORS + "".join(others))
    summary = " ".join(space.run("AlsoViewed", source=source, url_pattern="^/[A-Z]").stdout.split())
    assert (
        "discarded 2 by --methods 3 by --statuses 4 for neither a path nor a URL 5 for images, "
        "scripts, styles and other --assets 6 by --url-pattern 7 from --crawlers views 8 visitors 4"
    ) in summary


@pytest.mark.parametrize(
    ("request_", "option", "views"),
    [
        (line("h", "/A", method="POST"), {"methods": "get, post"}, 9),
        (line("h", "/A", status=302), {"statuses": "200,3xx"}, 9),
        (line("h", "/a.png"), {"assets": "none"}, 9),
        (line("h", "/a.png") + line("h", "/a.pdf"), {"assets": "usual,.pdf"}, 8),
        (line("h", "/A", agent="Bingbot"), {"crawlers": "none"}, 9),
        (
            line("h", "/A", agent="Bingbot") + line("h", "/", agent="QA"),
            {"crawlers": "usual|qa"},
            8,
        ),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_each_rule_is_an_option(space, request_, option, views):
    outcome = space.run("AlsoViewed", source=space.write("log", FOUR_VISITORS + request_), **option)
    assert f"views {views} " in " ".join(outcome.stdout.split())


@pytest.mark.parametrize(
    "option",
    [{"statuses": "ok"}, {"url_pattern": "("}, {"crawlers": "(?<=a)"}, {"session_gap": "30"}],
    ids=str,
)
def test_a_wrong_option_is_named(space, option):
    outcome = space.attempt("AlsoViewed", source=space.write("log", FOUR_VISITORS), **option)
    assert outcome.status == 2
    assert f"--{next(iter(option)).replace('_', '-')} " in outcome.error


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (log_of(["/a.png"]), "No request in the logs counts as a view. Discarded: 1 for images"),
        (log_of(["/A", "/B"], ["/C"]), "a lower --min-common"),
        (FOUR_VISITORS + "[error] oops\n", "line 9: not Common or Combined Log Format"),
    ],
    ids=["no views", "no pairs", "not a log"],
)
def test_nothing_to_publish(space, log, message):
    assert message in space.attempt("AlsoViewed", source=space.write("log", log)).error
    assert not (space.out / "also_viewed.tsv").exists()


def test_a_visitor_who_saw_everything_can_be_capped(space):
    source = space.write("log", log_of(*[["/A", "/B"]] * 3, [f"/{n}" for n in range(100)]))
    assert "4,953 pairs" in space.attempt("AlsoViewed", source=source, max_pairs=50).error
    space.run("AlsoViewed", source=source, max_pairs=50, max_visitor_pages=3, min_common=1)
    assert len(space.tsv("also_viewed.tsv")) == 2 + 3 * 2


def test_only_rejects_hold_an_address_or_a_name(space):
    secrets = ["203.0.113.", "2001:db8", ".example", "alice", "Firefox"]
    own = line("203.0.113.1", "/1?user=alice&to=alice%40mail.example&ip=203.0.113.1", user="alice")
    private = line("203.0.113.1", "/users/alice/orders", user="alice") * 2
    source = space.write("access.log", "".join([*random_lines(1), own, private, own[:40]]))
    outcome = space.run("AlsoViewed", source=source)
    assert space.alsoliked("report", space.out).status == 0
    assert not any(secret in outcome.stdout + outcome.stderr for secret in secrets)
    assert "alice" in (space.out / "rejects/AlsoViewed/source.tsv").read_text()
    for path in space.out.rglob("*"):
        if path.is_file() and path.name != "source.tsv" and not path.name.endswith("rejects"):
            content = path.read_bytes().decode(errors="replace")
            if path.suffix == ".parquet":
                content = str(pq.read_table(path).to_pylist())
            if "_alsoliked" in path.parts:  # its dictionaries have every page
                content = content.replace("/users/alice/orders", "")
            assert not any(secret in content for secret in secrets), path


def test_the_made_up_sample(space):
    assert "from --crawlers" in space.run("AlsoViewed", out=None).stdout
    rows = space.tsv("also_viewed.tsv", "alsoliked-demo")
    best = {page: other for page, other, *_ in reversed(rows)}
    assert all(page.split("/")[1] == other.split("/")[1] for page, other in best.items())


@pytest.mark.parametrize("gap", [None, 1800])
def test_nasa(space, gap):
    source = real_data("nasa-http/access.log")
    space.run("AlsoViewed", source=source, session_gap=gap and "30m")
    assert_lists(space, slow_lists(slow_visits(source.read_text().splitlines(), gap)))


@pytest.mark.cluster
def test_spark_gives_the_same_file(space, on_spark):
    options = {"source": space.write("log", "".join(random_lines(1))), "session_gap": "1h"}
    space.run("AlsoViewed", out="inline", **options)
    space.run("AlsoViewed", **options, **on_spark)
    assert space.tsv("also_viewed.tsv") == space.tsv("also_viewed.tsv", "inline") != []
