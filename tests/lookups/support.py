"""Small published results to look things up in."""

NAMES = {
    "1": "The Cure",
    "2": "Björk",
    "3": "Sigur Rós",
    "4": "Nirvana",
    "5": "NIRVANA",
    "6": "1",
    "7": "Mötley Crüe",
    "8": "Røyksopp",
}
# Each user's artists. Artist 7 has one user, and so no list.
LISTENERS = {"u1": "123", "u2": "123", "u3": "124", "u4": "145", "u5": "4568", "u6": "678"}


def publish(space, listeners=LISTENERS, names=NAMES, workflow="RelatedArtists", **options):
    rows = [(user, item, 1) for user, items in listeners.items() for item in items]
    files = {"source": space.write("plays.tsv", rows)}
    files["names"] = space.write("names.tsv", [("id", "name"), *names.items()])
    space.run(workflow, **{"measure": "jaccard", "accept": True} | files | options)


def publish_views(space, visitors, **options):
    lines = [
        f'10.0.0.{host} - - [01/Aug/2020:10:00:00 +0000] "GET /{page} HTTP/1.1" 200 5\n'
        for host, pages in enumerate(visitors, 1)
        for page in pages
    ]
    space.run("AlsoViewed", source=space.write("access.log", "".join(lines)), **options)
