"""Public data sets that `--source` can name, fetched once from their publishers."""

import http.client
import os
import posixpath
import shutil
import tempfile
import urllib.request
import zipfile
import zlib
from collections.abc import Mapping
from typing import IO, NamedTuple

from mr.errors import MissingInputError
from mr.store import StorePath, locate
from tasks import console


class DataSet(NamedTuple):
    url: str
    terms: str


DATA_SETS = {
    "lastfm-2k": DataSet(
        "https://files.grouplens.org/datasets/hetrec2011/hetrec2011-lastfm-2k.zip",
        "from Last.fm, by Fernández-Tobías, Cantador and Bellogín (HetRec 2011); "
        "its licence allows non-commercial use only",
    ),
    "delicious-2k": DataSet(
        "https://files.grouplens.org/datasets/hetrec2011/hetrec2011-delicious-2k.zip",
        "from Delicious, by Cantador, Bellogín and Fernández-Tobías (HetRec 2011); "
        "its licence allows non-commercial use only",
    ),
}


def cache_folder() -> str:
    return f"{os.environ.get('XDG_CACHE_HOME') or '~/.cache'}/alsoliked/data"


def fetch(name: str, files: Mapping[str, str]) -> dict[str, str]:
    """The address of each of `files`, which are named by option."""
    folder = locate(cache_folder()) / name
    url, terms = DATA_SETS[name]
    console.say(f"{name} is {terms}.")
    if not all((folder / file).stat() for file in files.values()):
        if mirror := os.environ.get("ALSOLIKED_MIRROR"):
            url = f"{mirror.rstrip('/')}/{posixpath.basename(url)}"
        try:
            with tempfile.TemporaryFile() as archive:
                _download(name, url, archive)
                _unpack(archive, folder)
            if lacking := [file for file in files.values() if not (folder / file).stat()]:
                raise zipfile.BadZipFile(f"it holds no {lacking[0]}")
        except (OSError, http.client.HTTPException, zipfile.BadZipFile, zlib.error) as error:
            raise MissingInputError(
                f"Could not get {name} from {url}: {error}. Try again, or unpack it into {folder}."
            ) from None
    return {option: (folder / file).url for option, file in files.items()}


def _download(name: str, url: str, archive: IO[bytes]) -> None:
    with (
        console.progress(f"Download {name}", url) as advance,
        urllib.request.urlopen(url, timeout=60) as response,
    ):
        size = response.length
        while block := response.read(1 << 16):
            archive.write(block)
            advance(len(block) / size if size else 0)


def _unpack(archive: IO[bytes], folder: StorePath) -> None:
    with zipfile.ZipFile(archive) as members:
        for member in members.infolist():
            name = posixpath.basename(member.filename)  # so that nothing lands outside the folder
            if name and not name.startswith("."):
                with members.open(member) as content, (folder / name).create() as file:
                    shutil.copyfileobj(content, file)
