"""Reading Nightly's config file."""

import configparser
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import luigi

import workflow
from mr.errors import UsageError, describe
from tasks.config import unknown
from tasks.database_url import Address
from tasks.dates import is_dated
from tasks.durations import parse_duration
from tasks.workflow_task import WorkflowTask

SHARED = "Nightly"
_OF_THE_NIGHT = ("scheduler_url", "wait")
_OF_AN_ENTRY = ("ready", "export", "export_prefix")
_FROM_THE_COMMAND = ("date", "accept")  # `accept` in a file would turn the checks off for good


@dataclass(frozen=True)
class Entry:
    """One section: a workflow with its options."""

    name: str
    kind: type[WorkflowTask]
    options: dict[str, Any]
    ready: str
    exports: list[Address]
    export_prefix: str

    def task(self, day: date, *, accept: bool = False) -> WorkflowTask:
        task = self.kind(**self.options, date=day, accept=accept)
        task.caption, task.ready = f"{self.name}, {day}: ", self.ready
        return task


@dataclass(frozen=True)
class NightlyConfig:
    entries: list[Entry]
    scheduler_url: str
    wait_seconds: float


def read_config(path: str) -> NightlyConfig:
    try:
        sections = _sections(path)
        return _interpreted(sections, os.path.dirname(os.path.abspath(path)))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    except OSError as error:
        raise UsageError(f"{describe(error)} Name Nightly's config file with --config.") from None


def _sections(path: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(
        interpolation=None, default_section="", inline_comment_prefixes=("#",)
    )
    parser.optionxform = lambda key: key.lower().replace("-", "_")  # type: ignore[method-assign,assignment]
    # configparser's own messages quote the line, which may hold a password.
    try:
        with open(path, encoding="utf-8-sig") as file:
            parser.read_file(file)
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8 text. Save it as UTF-8.") from None
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        raise UsageError(f"line {error.lineno} repeats an earlier key or section.") from None
    except configparser.MissingSectionHeaderError as error:
        raise UsageError(f"line {error.lineno} comes before any [section].") from None
    except configparser.ParsingError as error:
        raise UsageError(f"line {error.errors[0][0]} is not `key = value`.") from None
    return {
        name.strip(): {key: _expanded(key, value) for key, value in parser[name].items()}
        for name in parser.sections()
    }


def _expanded(key: str, value: str) -> str:
    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise UsageError(f"{key} uses {found[0]}, which is not in the environment.")
        return os.environ[found[1]]

    if "\n" in value and key != "export":
        raise UsageError(f"the line after {key} is indented, which makes it part of that value.")
    return re.sub(r"\$\{(\w+)\}", variable, value)


def _interpreted(sections: dict[str, dict[str, str]], folder: str) -> NightlyConfig:
    shared = sections.pop(SHARED, {})
    if not sections:
        raise UsageError("it names no workflow. Add a section such as [RelatedArtists].")
    kinds = {name: _kind(name) for name in sections}
    inheritable = {key: None for kind in kinds.values() for key in _keys(kind)}
    _refuse_unknown(SHARED, shared, [*_OF_THE_NIGHT, *inheritable])
    entries = [_entry(name, kinds[name], shared, own, folder) for name, own in sections.items()]
    _refuse_collisions(entries)
    try:
        wait = parse_duration(shared.get("wait") or "0s")
    except ValueError:
        raise UsageError(f"wait takes a time such as 90m or 2h, not {shared['wait']!r}.") from None
    return NightlyConfig(entries, shared.get("scheduler_url", ""), wait)


def _kind(section: str) -> type[WorkflowTask]:
    """[RelatedItems books] and [RelatedItems films] are two runs of one workflow."""
    classes = {name: getattr(workflow, name) for name in workflow.WORKFLOWS}
    kinds: dict[str, type[WorkflowTask]] = {
        name: kind for name, kind in classes.items() if issubclass(kind, WorkflowTask)
    }
    name = section.partition(" ")[0]
    if name not in kinds:
        raise unknown("there is no workflow", name, [*kinds, SHARED])
    return kinds[name]


def _keys(kind: type[WorkflowTask]) -> list[str]:
    options = (name for name, _ in kind.get_params() if name not in _FROM_THE_COMMAND)
    return [*options, *_OF_AN_ENTRY]


def _refuse_unknown(section: str, given: Collection[str], known: Collection[str]) -> None:
    for key in given:
        if key in _FROM_THE_COMMAND:
            raise UsageError(f"{key} holds for one night, so give it as --{key}.")
        if key in _OF_THE_NIGHT and key not in known:
            raise UsageError(f"{key} belongs in [{SHARED}].")
        if key not in known:
            raise unknown(f"[{section}] has no key", key, known)


def _entry(
    name: str,
    kind: type[WorkflowTask],
    shared: Mapping[str, str],
    own: Mapping[str, str],
    folder: str,
) -> Entry:
    _refuse_unknown(name, own, known := _keys(kind))
    texts = {key: value for key, value in shared.items() if key in known} | dict(own)
    for needed in ("source", "out"):
        if not texts.get(needed):
            raise UsageError(f"[{name}] needs a value for {needed}.")
    if not is_dated(texts["source"]) and "days" not in own:
        texts.pop("days", None)
    for key in texts.keys() & {*kind.file_options, "out", "scratch", "ready"}:
        if texts[key] not in getattr(kind, "data_sets", ()):
            texts[key] = _anchored(texts[key], folder)
    ready, urls, prefix = (texts.pop(key, "") for key in _OF_AN_ENTRY)
    try:
        options = {key: _value(getattr(kind, key), key, text) for key, text in texts.items()}
        exports = [Address.parse(url, folder) for url in urls.splitlines() if url]
    except UsageError as error:
        raise UsageError(f"[{name}] {str(error).removeprefix('--')}") from None
    return Entry(name, kind, options, ready, exports, prefix)


def _anchored(address: str, folder: str) -> str:
    """cron has another working folder than you, so a relative path starts from the file's."""
    is_path = address and "://" not in address
    return os.path.join(folder, os.path.expanduser(address)) if is_path else address


def _value(parameter: luigi.Parameter, key: str, text: str) -> Any:
    try:
        return parameter.parse(text)
    except ValueError:
        raise UsageError(f"{key} cannot be {text!r}.") from None


def _refuse_collisions(entries: list[Entry]) -> None:
    taken: dict[tuple[type, str, str], str] = {}
    for entry in entries:
        targets = [(os.path.normpath(entry.options["out"]), "out")]
        targets += [(url.url + entry.export_prefix, "export_prefix") for url in entry.exports]
        for target, key in targets:
            if (other := taken.setdefault((entry.kind, target, key), entry.name)) != entry.name:
                raise UsageError(
                    f"[{other}] and [{entry.name}] would replace each other's results. "
                    f"Give each its own {key}."
                )
