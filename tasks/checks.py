"""The checks that a new version must pass to replace the published one."""

from mr.errors import HeldBackError
from mr.records import to_json
from tasks.versions import Version

_WATCHED = {"source_rows": "rows read", "covered": "lists"}
_CHOSEN_FILES = ("aliases", "block", "allow")  # they shorten a result on purpose
_HARMLESS_SETTINGS = ("top",)  # no list goes missing by them


def check_version(new: Version, published: Version | None, max_fall: float) -> None:
    if not new.counters.get("result_rows"):
        raise _held_back("The result is empty.")
    if published is None:
        return
    if new.date and published.date and new.date < published.date:
        raise _held_back(f"This run is for {new.date}, and {published.date} is already published.")
    for counter, meaning in _WATCHED.items():
        before, now = published.counters.get(counter, 0), new.counters.get(counter, 0)
        if now < before * (1 - max_fall) and not _explained(counter, new, published):
            raise _held_back(
                f"The number of {meaning} fell by {1 - now / before:.0%}, from {before:,} to "
                f"{now:,}, and no changed option explains it. Is the source complete?"
            )


def _explained(counter: str, new: Version, published: Version) -> bool:
    """Only a change to how the source is read can explain fewer rows."""

    def choices(version: Version) -> str:
        return to_json(
            {
                step: [
                    {k: v for k, v in recipe["settings"].items() if k not in _HARMLESS_SETTINGS},
                    [recipe["sources"].get(name) for name in _CHOSEN_FILES],
                ]
                for step, recipe in version.recipes.items()
                if counter != "source_rows" or "source" in recipe["sources"]
            }
        )

    return new.days < published.days or choices(new) != choices(published)


def _held_back(reason: str) -> HeldBackError:
    return HeldBackError(f"{reason} The result was held back; --accept publishes it.")
