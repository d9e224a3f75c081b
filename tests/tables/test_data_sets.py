"""`--source lastfm-2k`, against a server on loopback that stands in for the publisher."""

import http.server
import threading

import pytest

from tests.tables.packing import as_zip

PLAYS = "userID\tartistID\tweight\n" + "".join(
    f"{u}\t{a}\t{u * a}\n" for u in (1, 9) for a in (1, 2)
)
ARCHIVE = as_zip({"user_artists.dat": PLAYS, "../../artists.dat": "id\tname\n1\tABBA\n"})
OPTIONS = {"source": "lastfm-2k", "measure": "cosine", "min_common": 1}


class Publisher(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, length = self.server.answer
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(monkeypatch, tmp_path):
    with http.server.HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.requests, server.answer = [], (200, ARCHIVE, len(ARCHIVE))
        monkeypatch.setenv("ALSOLIKED_MIRROR", f"http://127.0.0.1:{server.server_port}/mirror/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("workflow.data_sets.cache_folder", lambda: tmp_path / "cache")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_it_is_downloaded_once_with_a_note_of_its_licence(space, publisher):
    first = space.run("RelatedArtists", **OPTIONS)
    assert "non-commercial" in first.stderr
    assert "Download lastfm-2k" in first.stderr
    assert space.tsv("related_artists.tsv")[0][4] == "ABBA"
    kept = {str(p.relative_to(space.folder)) for p in space.folder.rglob("*.dat")}
    assert kept == {"cache/lastfm-2k/artists.dat", "cache/lastfm-2k/user_artists.dat"}
    assert space.run("RelatedArtists", **OPTIONS).ran == []
    assert publisher.requests == ["/mirror/hetrec2011-lastfm-2k.zip"]


@pytest.mark.parametrize(
    "answer",
    [
        (404, b"", 0),
        (200, ARCHIVE[:-30], len(ARCHIVE)),
        (200, b"<html>Log in</html>", 19),
        (200, as_zip({"other": b""}), len(as_zip({"other": b""}))),
    ],
    ids=["missing", "cut short", "not an archive", "another archive"],
)
def test_a_failed_download_says_so_and_the_next_run_tries_again(space, publisher, answer):
    good, publisher.answer = publisher.answer, answer
    failed = space.attempt("RelatedArtists", **OPTIONS)
    assert failed.status == 3
    assert "Could not get lastfm-2k from http://127.0.0.1" in failed.error
    publisher.answer = good
    space.run("RelatedArtists", **OPTIONS)
