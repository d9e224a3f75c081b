import pytest

from mr.tags.measures import MEASURES as TAG_MEASURES
from tests.lookups.support import LISTENERS, NAMES, publish, publish_views
from tests.related.made_up import random_rows

MARKUP = [
    "<script>window.ran = 1</script>",
    "</script><img src=missing.png onerror='window.ran = 1'>",
    "<!--<script> $data ${script} &amp; \u2028 \\u003c",
]


@pytest.fixture
def opened(space, page):
    """Writes the report and opens it. Afterwards, it must have made no error and no request."""
    address = (space.out / "report.html").as_uri()

    def open_report(*options):
        space.json("report", "out", *options)
        page.goto("about:blank")
        page.goto(address)
        return page

    yield open_report
    assert page.problems == []
    assert {url.partition("#")[0] for url in page.requests} == {address}


def cells(page, card):
    rows = page.locator(f".{card} tbody tr").all()
    return [row.locator("td").all_text_contents() for row in rows]


def expect_list_of(page, name):
    page.locator(".shown h3").get_by_text(name, exact=True).wait_for()


def test_search_and_click_from_list_to_list(space, opened):
    publish(space)
    page = opened()
    assert cells(page, "explorer") == [
        ["1", "Björk", "0.7500", "3"],
        ["2", "Sigur Rós", "0.5000", "2"],
        ["3", "Nirvana", "0.4000", "2"],
    ]
    page.get_by_role("combobox").fill("SIGUR ROS")
    page.get_by_role("option").click()
    expect_list_of(page, "Sigur Rós")
    page.get_by_role("link", name="Björk").click()
    expect_list_of(page, "Björk")
    page.go_back()
    expect_list_of(page, "Sigur Rós")
    page.reload()
    expect_list_of(page, "Sigur Rós")
    page.get_by_role("combobox").fill("no such band")
    assert "Nothing" in page.get_by_role("status").text_content()


def test_by_keyboard_alone(space, opened):
    publish(space)
    page = opened()
    for key in [*"/nirv", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect_list_of(page, "NIRVANA")
    for key in ["Tab", "Enter"]:
        page.keyboard.press(key)
    expect_list_of(page, "Nirvana")
    for key in [*"/motley", "Enter"]:
        page.keyboard.press(key)
    expect_list_of(page, "Mötley Crüe")
    assert "needs 2 users in common" in page.locator(".shown").text_content()
    for key in ["Tab", "ArrowRight", "ArrowRight"]:
        page.keyboard.press(key)
    assert page.locator(".coverage .detail").text_content() == "2 users: 4 of 4 artists"


def test_names_and_ids_stay_text(space, opened):
    odd_id = "a&workflow=b#%zz'><b>"
    listeners = {user: [i.replace("2", odd_id) for i in own] for user, own in LISTENERS.items()}
    publish(space, {"u1": "15", "u2": "15"})
    publish(space, listeners, NAMES | dict(zip([odd_id, "3", "4"], MARKUP, strict=True)))
    page = opened()
    assert [row[1] for row in cells(page, "explorer")] == MARKUP
    assert MARKUP[1] in page.locator(".changes").text_content()
    page.get_by_role("combobox").fill("<script>w")
    page.get_by_role("option").click()
    expect_list_of(page, MARKUP[0])
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        2,
        0,
    ]


def test_it_fits_a_phone(space, opened):
    publish(space, {"u1": "15", "u2": "15"})
    publish(space, names=NAMES | {"1": "W" * 200, "2": "M" * 200})
    page = opened()
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_role("combobox").fill("mm")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_beyond_its_size_it_keeps_the_most_popular_and_says_so(space, opened):
    publish(space)
    page = opened("--max-items", 1, "--top", 2)
    assert page.locator(".note").all_text_contents() == [
        "Of 7 artists with a list, this report keeps the 1 most popular (--max-items).",
        "This report shows the first 2 of each list (--top).",
    ]
    assert [row[1] for row in cells(page, "explorer")] == ["Björk", "Sigur Rós"]
    page.get_by_role("link", name="Björk").click()
    page.get_by_text("Its list is not in this report").wait_for()
    assert "Nirvana" not in page.content()


def test_charts_count_the_whole_result(space, opened):
    publish(space)
    page = opened("--max-items", 1)

    def columns(chart):
        return [c.get_attribute("aria-label") for c in page.locator(f".{chart} .column").all()]

    assert columns("activity") == ["3 artists: 5 users", "4 artists: 1 user"]
    assert columns("coverage")[0] == "1 user: 0 of 1 artist"
    pairs = [int(text.split()[3]) for text in columns("scores")]
    assert (sum(pairs), pairs[-1]) == (len(space.parquet("related_artists.parquet")), 2)


def test_changes_steps_and_rejects(space, opened):
    publish(space)
    assert "first version" in opened().locator(".changes").text_content()
    publish(space, top=1)
    page = opened()
    assert ["top", "25", "1", ""] in cells(page, "changes")
    assert page.locator(".moves li").first.text_content() == "The Cure−2Sigur Rós, Nirvana"
    assert page.locator(".dag li.reused b").all_text_contents() == [
        "ParseRatings",
        "ItemCounts",
        "UserPostings",
    ]
    assert (page.locator(".dag circle").count(), page.locator(".dag path").count()) == (5, 8)

    source = space.write("bad.tsv", [*random_rows(1), ("u", "A", "x"), ("v", "A", "y"), ("u",)])
    publish(space, source=source)
    page = opened()
    assert [row[2] for row in cells(page, "rejects")] == ["2", "1"]
    assert "not a number" in cells(page, "rejects")[0][1]
    assert "Changed input: source." in page.locator(".changes").text_content()


def test_each_workflow_has_a_tab(space, opened):
    source = space.write("rows.tsv", random_rows(1))
    space.run("EvaluateRelated", source=source, measures="cosine,llr")
    space.run("UserStats", source=source)
    publish_views(space, ["ab", "ab", "ac", "c"])
    page = opened()
    assert cells(page, "explorer") == [["1", "/b", "0.6667", "1.33", "2"]]
    page.get_by_role("link", name="EvaluateRelated").click()
    page.locator(".evaluation").wait_for()
    shown = [cell for row in cells(page, "evaluation") for cell in row[1:]]
    assert shown == [f"{row[2]:.4f}" for row in space.parquet("related_evaluation.parquet")]
    page.get_by_role("link", name="UserStats").click()
    page.get_by_role("heading", name="UserStats").wait_for()
    for private in ("10.0.0.", "listener-number-", str(space.folder)):
        assert private not in page.content()


def test_users_are_there_only_on_request_with_the_measures_side_by_side(space, opened):
    rows = [(f"user {user}", item, f"t{value}") for user, item, value in random_rows(1, rows=150)]
    rows += [(MARKUP[0], f"item {item}", "t1") for item in range(30)]
    space.run("TagRecommendations", source=space.write("tags.tsv", rows), top=3)
    page = opened()
    assert "--users includes them" in page.locator(".note").text_content()
    assert page.locator(".chart").count() == 8
    assert "listener-number-" not in page.content()

    page = opened("--users", "--max-users", 10)
    assert "keeps the 10 most active" in page.locator(".note").text_content()
    expect_list_of(page, MARKUP[0])
    page.get_by_role("combobox").fill("user")
    user = page.get_by_role("option").last.locator("bdi").text_content()
    page.get_by_role("option").last.click()
    expect_list_of(page, user)
    assert page.locator(".measure h4").all_text_contents() == list(TAG_MEASURES)
    for measure, column in zip(TAG_MEASURES, page.locator(".measure").all(), strict=True):
        published = space.parquet(f"tag_recommendations/{measure}.parquet")
        expected = [f"{name}{score:.4f}" for owner, _, score, name in published if owner == user]
        assert column.locator("li").all_text_contents() == expected != []


def test_recommended_items_show_users_and_lists(space, opened):
    publish(space, workflow="RecommendItems", fill="ochiai")
    page = opened("--users")
    page.get_by_placeholder("Search users").fill("u3")
    page.keyboard.press("Enter")
    expect_list_of(page, "u3")
    assert page.locator(".measure li").first.text_content().startswith("Sigur Rós")
    assert cells(page, "explorer")[3][:2] == ["4", "NIRVANAby ochiai"]


def test_it_never_replaces_a_result(space):
    publish(space)
    assert space.alsoliked("report", "out", "--to", "out/related_artists.tsv").status == 2
    assert space.json("report", "out", "--to", "a.html")["report"] == str(space.folder / "a.html")
