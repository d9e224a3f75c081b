"""The run's graph."""

from typing import Any

from tasks.versions import Version


def steps_of(version: Version) -> list[dict[str, Any]]:
    """Each step comes as soon as possible before those that follow it, which keeps edges short."""
    order: dict[str, int] = {}

    def visit(step: str) -> None:
        if step not in order:
            for earlier in version.follows[step]:
                visit(earlier)
            order[step] = len(order)

    followed = {step for steps in version.follows.values() for step in steps}
    for last in sorted(version.follows.keys() - followed):
        visit(last)
    return [
        {
            "name": step,
            "follows": sorted({order[earlier] for earlier in version.follows[step]}),
            "reused": step in version.spared,
            "seconds": (version.seconds | version.spared)[step],
            "settings": plain_settings(version, step),
        }
        for step in order
    ]


def plain_settings(version: Version, step: str) -> dict[str, Any]:
    settings = version.recipes[step]["settings"].items()
    return {name: value for name, value in settings if isinstance(value, str | int | float)}
