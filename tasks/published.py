"""Opening what an OUT has published, on any store. It takes no lock, and loads no Luigi."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from mr.errors import MissingInputError, UsageError
from mr.records import Part, Piece
from mr.store import StorePath, locate
from tasks.state import STATE_FOLDER, Places
from tasks.versions import Version, published_version, stored_version


@dataclass(frozen=True)
class Published:
    """One version. It never changes, so all that is read from it fits together."""

    places: Places
    version: Version

    @property
    def workflow(self) -> str:
        return self.places.workflow

    def identity(self) -> dict[str, Any]:
        """What an answer in JSON starts with."""
        return {"workflow": self.workflow, "version": self.version.id}

    def previous(self) -> "Published | None":
        """The version that this one replaced, if it is still stored."""
        version = stored_version(self.places, self.version.previous)
        whole = version and version.is_intact(self.places)
        return Published(self.places, version) if version and whole else None

    def result(self, name: str) -> StorePath:
        return self.version.folder(self.places) / name

    def piece(self, piece: Piece) -> StorePath:
        """Where a piece of a manifest in `version.kept` is."""
        return self.version.folder(self.places) / "steps" / piece.path

    def kept(self, name: str) -> list[StorePath]:
        """The kept pieces of this name, from any step."""
        manifests = self.version.kept.values()
        return [self.piece(piece) for each in manifests for piece in each.pieces_named(name)]

    def parts(self, kind: str) -> list[Part]:
        """The parts of this kind that have a kept piece, from any step."""
        return [part for manifest in self.version.kept.values() for part in manifest.of_kind(kind)]

    def settings(self, step: str) -> dict[str, Any]:
        return dict(self.version.recipes[step]["settings"])


def workflows_in(out: StorePath) -> list[str]:
    """Those that have any state there, published or not."""
    state = out / STATE_FOLDER
    files = state.walk(lambda name: name in ("steps", "versions"))
    below = (entry.path.below(state) or "" for entry in files)
    return sorted({path.partition("/")[0] for path in below if "/" in path})


def all_published(
    out: str, workflow: str | None = None, *, among: Collection[str] | None = None
) -> list[Published]:
    """At least one: of `workflow` if that is given, else of all in OUT, or of those `among`."""
    folder = locate(out)
    if workflow and among and workflow not in among:
        raise UsageError(f"--workflow takes one of {' '.join(among)} here, not {workflow!r}.")
    wanted = [workflow] if workflow else among
    if found := _published(folder, wanted or workflows_in(folder)):
        return found
    if others := [each.workflow for each in _published(folder, workflows_in(folder))]:
        raise MissingInputError(
            f"{out} has no result of {' or '.join(wanted or ())}, only of {', '.join(others)}."
        )
    raise MissingInputError(f"Nothing is published in {out}. Give the --out of a finished run.")


def one_published(
    out: str, workflow: str | None = None, *, among: Collection[str] | None = None
) -> Published:
    first, *others = all_published(out, workflow, among=among)
    if others:
        names = ", ".join(each.workflow for each in (first, *others))
        raise UsageError(f"{out} has results of {names}. Choose one with --workflow.")
    return first


def _published(out: StorePath, workflows: Collection[str]) -> list[Published]:
    places = [Places(out, workflow) for workflow in workflows]
    return [Published(each, version) for each in places if (version := published_version(each))]
