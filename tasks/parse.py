"""The step that parses a workflow's source files, each of them only once."""

from typing import Any

from mr.errors import MissingInputError, RunError
from mr.records import Manifest, Part, Piece, to_json
from tasks.console import counted
from tasks.rejects import FileAccount, accounts_of, rejects_path
from tasks.state import load
from tasks.step import MANIFEST, Step, damaged_pieces

_EXAMPLES = 5


class ParseTable(Step):
    """Inputs: source, schema, read_options."""

    job = "mr.tables.parse:ParseTableJob"
    _accepted: list[FileAccount] | None = None

    def extra_inputs(self) -> dict[str, Any]:
        """The intact parts of every source file that an earlier run parsed in the same way."""
        root = self.context.places.steps
        wanted = {file.digest for file in self.sources["source"].files}
        parsed: list[Part] = []
        for entry in (root / type(self).__name__).walk(lambda name: name.startswith("attempt-")):
            earlier = load(entry.path) if wanted and entry.path.name == MANIFEST else None
            if earlier is None or _method(earlier.recipe) != _method(self.recipe):
                continue
            reusable = _reusable(earlier, wanted, set(damaged_pieces(root, earlier.pieces())))
            parsed += [part for part in earlier.parts if part.key[1] in reusable]
            wanted -= reusable
        return {"parsed_before": parsed}

    def objection(self, manifest: Manifest) -> RunError | None:
        accounts = accounts_of(self.sources["source"], manifest)
        if accounts is self._accepted:
            return None
        with_rows = [account for account in accounts if account.rows]
        faults = filter(None, map(self._fault_of, accounts))
        if fault := next(faults, None) or _repeat_in(with_rows) or _mismatch_in(with_rows):
            return RunError(fault)
        if not with_rows:
            others = f" and {counted(len(accounts) - 1, 'other file')}" * (len(accounts) > 1)
            return MissingInputError(f"There are no rows in {accounts[0].name}{others}.")
        self._accepted = accounts
        return None

    def _fault_of(self, account: FileAccount) -> str | None:
        places, limit = self.context.places, self.context.max_rejects
        if any(part.facts.get("ambiguous") for part in account.parts):
            return f"{account.name}, {account.examples(places.steps, 1, ambiguous=True)[0]}"
        option = self.sources["source"].option
        lines = account.rows + account.rejected
        if not lines or account.rejected / lines <= limit:
            return None
        return "\n".join(
            [
                f"{account.name}: {account.rejected:,} of {counted(lines, 'line')} malformed "
                f"({account.rejected / lines:.2%}), and --max-rejects allows {limit * 100:g}%.",
                *(f"  {example}" for example in account.examples(places.steps, _EXAMPLES)),
                *([f"It was read as {account.columns()}."] if account.reading else []),
                f"All of them are in {rejects_path(places, option)}. Nothing was published.",
            ]
        )


def _method(recipe: dict[str, Any]) -> str:
    return to_json([recipe["version"], recipe["settings"]])


def _reusable(earlier: Manifest, wanted: set[str], damaged: set[Piece]) -> set[str]:
    """Digests. Small files that were read together share their pieces, so they go together."""
    reusable = wanted & {part.key[1] for part in earlier.parts}
    reusable -= {part.key[1] for part in earlier.parts if damaged & set(part.pieces.values())}
    groups = [{p.key[1], *p.facts["read_with"]} for p in earlier.parts if "read_with" in p.facts]
    while broken := [group for group in groups if group & reusable and not group <= reusable]:
        reusable.difference_update(*broken)
    return reusable


def _repeat_in(accounts: list[FileAccount]) -> str | None:
    """A packed file is known by the digest of what it unpacks to."""
    first_with: dict[str, FileAccount] = {}
    for account in accounts:
        content = account.parts[-1].facts.get("content", account.file.digest + account.member)
        if (first := first_with.setdefault(content, account)) is not account:
            return (
                f"{first.name} and {account.name} have the same content, which would count every "
                "row twice. Remove one of them."
            )
    return None


def _mismatch_in(accounts: list[FileAccount]) -> str | None:
    """A file of another kind, such as tags among ratings, must not pass for rows with value 1."""

    def found_columns(account: FileAccount) -> set[str]:
        return {role for role, label, _ in account.reading["columns"] if label} - {"time"}

    def is_like(one: FileAccount, other: FileAccount) -> bool:
        checked = one.reading["checked"] and other.reading["checked"]
        same_form = checked or one.reading["separator"] == other.reading["separator"]
        return same_form and found_columns(one) == found_columns(other)

    tables = [account for account in accounts if account.reading]
    if odd := next((table for table in tables if not is_like(tables[0], table)), None):
        return "\n".join(
            [
                "These files are not the same kind of table. Give --source only files of one kind.",
                *(f"  {table.name}: {table.columns()}" for table in (tables[0], odd)),
            ]
        )
    return None
