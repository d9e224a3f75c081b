import gzip
import itertools
import random
import shlex

import networkx as nx
import pytest

from tests.support import real_data

FILES = {"IncomingLinks": "incoming_links.tsv", "MutualFriends": "mutual_friends.tsv"}
FRIENDS = "A -> B C D\nB -> A C D E\nC -> A B D E\nD -> A B C E\nE -> B C D\n"
LINKS = "A -> B C\nB -> D E\nC -> A E\nD -> A E\nE -> D\n"
LAYOUTS = [{}, {"memory": "400K"}, {"tasks": 5}]


def result(space, workflow, content, **options):
    space.run(workflow, source=space.write("graph.txt", content), accept=True, **options)
    return space.tsv(FILES[workflow])


def incoming_links(graph):
    pages = sorted(page for page in graph if graph.in_degree(page))
    return [[page, " ".join(sorted(graph.predecessors(page)))] for page in pages]


def mutual_friends(graph, all_pairs=False):
    graph = nx.Graph(graph)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    friends = {person: set(graph[person]) for person in graph}
    pairs = itertools.combinations(graph, 2) if all_pairs else graph.edges
    shared = ((a, b, friends[a] & friends[b]) for a, b in sorted(map(sorted, pairs)))
    return [[a, b, " ".join(sorted(common))] for a, b, common in shared if common]


def made_up_edges(seed, nodes=250, count=2500):
    """With hubs, repeats and loops. Long names share their first eight bytes."""
    rng = random.Random(seed)
    names = [f"{rng.choice(['', 'é', 'https://example.org/'])}{node}" for node in range(nodes)]
    weights = [1 / (rank + 1) for rank in range(nodes)]
    return list(zip(rng.choices(names, k=count), rng.choices(names, weights, k=count), strict=True))


def test_the_worked_example_of_mutual_friends(space):
    rows = result(space, "MutualFriends", FRIENDS)
    assert len(rows) == 9
    for row in (["A", "B", "C D"], ["B", "C", "A D E"], ["D", "E", "B C"]):
        assert row in rows
    assert space.parquet("mutual_friends.parquet")[0] == ("A", "B", ["C", "D"])
    outcome = space.run("MutualFriends", source=space.folder / "graph.txt", all_pairs=True)
    assert outcome.ran == ["AllPairs"]
    assert space.tsv("mutual_friends.tsv") == sorted([*rows, ["A", "E", "B C D"]])


def test_the_worked_example_of_incoming_links(space):
    rows = result(space, "IncomingLinks", LINKS)
    assert dict(rows) == {"A": "C D", "B": "A", "C": "A", "D": "B E", "E": "B C D"}


@pytest.mark.parametrize("options", LAYOUTS, ids=str)
def test_incoming_links_agree_with_networkx(space, options):
    edges = made_up_edges(1)
    assert result(space, "IncomingLinks", edges, **options) == incoming_links(nx.DiGraph(edges))


@pytest.mark.parametrize("options", LAYOUTS, ids=str)
@pytest.mark.parametrize("all_pairs", [None, True])
def test_mutual_friends_agree_with_networkx(space, all_pairs, options):
    edges = made_up_edges(2, count=1200)
    rows = result(space, "MutualFriends", edges, all_pairs=all_pairs, **options)
    assert rows == mutual_friends(edges, all_pairs)
    assert len(rows) > 500


def test_real_links_agree_with_networkx(space):
    source = real_data("snap/web-Google_10k.txt")
    space.run("IncomingLinks", source=source)
    graph = nx.read_edgelist(source, create_using=nx.DiGraph)
    assert space.tsv("incoming_links.tsv") == incoming_links(graph)


@pytest.mark.parametrize(
    ("name", "header"), [("snap/facebook_combined.txt", 0), ("lastfm-2k/user_friends.dat", 1)]
)
def test_real_friendships_agree_with_networkx(space, name, header):
    space.run("MutualFriends", source=real_data(name))
    graph = nx.parse_edgelist(real_data(name).read_text().splitlines()[header:])
    assert space.tsv("mutual_friends.tsv") == mutual_friends(graph)


def test_names_are_kept_as_they_are_and_quoted_in_a_list_where_needed(space):
    names = ["007", "7", "7.0", "NA", "Björk", "AC/DC", "Earth, Wind & Fire", "O'Brien", 'a"b\\c']
    rows = result(space, "IncomingLinks", [(name, "the end") for name in names])
    assert [(page, shlex.split(cell)) for page, cell in rows] == [("the end", sorted(names))]
    assert rows[0][1].startswith("007 7 7.0 AC/DC Björk 'Earth, Wind & Fire' NA ")
    assert space.parquet("incoming_links.parquet") == [("the end", sorted(names))]


def test_both_forms_mix_in_a_folder(space):
    space.write("in/a.txt", "A -> B\nlonely ->\n")
    space.write("in/b.csv.gz", gzip.compress(b"weight,target,source\r\n3,C,B\r\n"))
    space.write("in/c.txt", "# Nothing today\n")
    space.write("in/d.txt", "C → A\n".encode("utf-16"))
    space.run("IncomingLinks", source=space.folder / "in")
    assert space.tsv("incoming_links.tsv") == [["A", "C"], ["B", "A"], ["C", "B"]]


def test_a_third_column_may_be_a_neighbour_so_it_takes_an_option(space):
    content = "1 2 1082040961\n3 2 1082155839\n"
    outcome = space.attempt("IncomingLinks", source=space.write("graph.txt", content))
    assert "graph.txt, line 1: there are 3 columns" in outcome.error
    assert "--source-column and --target-column" in outcome.error
    rows = result(space, "IncomingLinks", content, source_column=1, target_column=2)
    assert rows == [["2", "1 3"]]


@pytest.mark.parametrize("content", ["A -> B\nB -> C\n", "A -> A\n", "A ->\n"])
@pytest.mark.parametrize("all_pairs", [None, True])
def test_a_graph_without_mutual_friends(space, content, all_pairs):
    rows = result(space, "MutualFriends", content, all_pairs=all_pairs)
    assert rows == ([["A", "C", "B"]] if all_pairs and "C" in content else [])


@pytest.fixture
def hub(space):
    """100,000 people know the hub, and each of them knows one other."""
    people = [f"p{number:05}" for number in range(100_000)]
    pairs = list(zip(people[::2], people[1::2], strict=True))
    return space.write("hub.txt", [(person, "hub") for person in people] + pairs), people, pairs


def test_a_hub_fits_in_little_memory(space, hub):
    source, people, pairs = hub
    space.run("MutualFriends", source=source, memory="40M")
    with_hub = [["hub", a, b] for pair in pairs for a, b in (pair, pair[::-1])]
    assert space.tsv("mutual_friends.tsv") == with_hub + [[a, b, "hub"] for a, b in pairs]
    space.run("IncomingLinks", source=source, memory="40M")
    assert space.tsv("incoming_links.tsv")[0] == ["hub", " ".join(people)]


def test_all_pairs_around_a_hub_are_refused_before_they_fill_the_disk(space, hub):
    outcome = space.attempt("MutualFriends", source=hub[0], all_pairs=True)
    assert outcome.status == 2
    for words in ("5,000,050,000 names", "'hub' alone has 100,000 friends", "--max-mentions"):
        assert words in outcome.error
