"""Saying why a step differs from the one in the published version."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from mr.records import Source, to_json
from tasks.console import counted

if TYPE_CHECKING:
    from tasks.step import Step


def what_changed(step: Step) -> str:
    """The nearest reason that a step has no output."""
    if _earlier_recipe(step) is None:
        return "no earlier output"
    followed = [f"follows {other.label}" for other in _changed_upstream(step)]
    return ", ".join(_own_changes(step) or followed[-1:]) or "output is gone"


def root_causes(step: Step) -> list[str]:
    """For a stale step: the changes, here or upstream, that started it."""
    found: dict[str, None] = {}
    waiting, seen = [step], {step.fingerprint}
    for each in waiting:
        stale = [other for other in each.upstream.values() if other.why_stale()]
        behind = [*_changed_upstream(each), *stale]
        # An output that is stored under the new fingerprint is not stale for being new.
        stored = each.why_stale() is not None and each.output().exists()
        own, behind = ([], stale) if stored else (_own_changes(each), behind)
        if not own and not behind:
            reason = each.why_stale() or "no earlier output"
            own = [reason if reason == "no earlier output" else f"{each.label}: {reason}"]
        found.update(dict.fromkeys(own))
        for other in behind:
            if other.fingerprint not in seen:
                seen.add(other.fingerprint)
                waiting.append(other)
    return list(found)


def _earlier_recipe(step: Step) -> dict[str, dict[str, object]] | None:
    published = step.context.published
    return published.recipes.get(step.label) if published else None


def _differing(step: Step, section: str) -> list[str]:
    before, now = _earlier_recipe(step), step.recipe[section]
    if before is None:
        return []
    return sorted(n for n in now if to_json(before[section].get(n)) != to_json(now[n]))


def _changed_upstream(step: Step) -> list[Step]:
    differing = _differing(step, "upstream")
    return [other for name, other in step.upstream.items() if name in differing]


def _own_changes(step: Step) -> list[str]:
    before, published = _earlier_recipe(step), step.context.published
    if before is None or published is None:
        return []
    changes = []
    for name in _differing(step, "sources"):
        source = step.sources[name]
        changes.append(f"{name} changed{_files(published.digests.get(source.option, {}), source)}")
    for name in _differing(step, "settings"):
        old, new = before["settings"].get(name), step.settings[name]
        plain = isinstance(new, str | int | float)
        changes.append(f"{name} changed" + (f" from {old} to {new}" if plain else ""))
    if before["version"] != step.recipe["version"]:
        changes.append("this release computes it differently")
    return changes


def _files(before: Mapping[str, str], source: Source) -> str:
    now = {file.url: file.digest for file in source.files}
    if len(before) <= 1 and len(now) <= 1:
        return ""
    groups = {
        "added": sorted(now.keys() - before.keys()),
        "edited": sorted(url for url in now.keys() & before.keys() if now[url] != before[url]),
        "removed": sorted(before.keys() - now.keys()),
    }
    told = [
        f"{urls[0] if len(urls) == 1 else counted(len(urls), 'file')} {verb}"
        for verb, urls in groups.items()
        if urls
    ]
    return f": {', '.join(told)}"
