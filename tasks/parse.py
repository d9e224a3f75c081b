"""The step that parses a workflow's source files, each of them only once."""

from collections import defaultdict
from typing import Any

from mr.errors import MissingInputError, RunError
from mr.records import Manifest, Part, to_json
from tasks.console import counted
from tasks.rejects import FileAccount, accounts_of, rejects_path
from tasks.state import load
from tasks.step import MANIFEST, Step, damaged_pieces

_EXAMPLES = 5


class ParseTable(Step):
    """Inputs: source, schema, read_options."""

    job = "mr.tables.parse:ParseTableJob"

    def extra_inputs(self) -> dict[str, Any]:
        """The intact parts of every source file that an earlier run parsed in the same way."""
        root = self.context.places.steps
        wanted = {file.digest for file in self.sources["source"].files}
        parsed: list[Part] = []
        for entry in (root / type(self).__name__).walk(lambda name: name.startswith("attempt-")):
            earlier = load(entry.path) if wanted and entry.path.name == MANIFEST else None
            if earlier is None or _method(earlier.recipe) != _method(self.recipe):
                continue
            damaged = set(damaged_pieces(root, earlier.pieces()))
            by_digest = defaultdict(list)
            for part in earlier.parts:
                by_digest[part.key[1]].append(part)
            for digest in wanted & by_digest.keys():
                if all(damaged.isdisjoint(part.pieces.values()) for part in by_digest[digest]):
                    parsed += by_digest[digest]
                    wanted.remove(digest)
        return {"parsed_before": parsed}

    def objection(self, manifest: Manifest) -> RunError | None:
        accounts = accounts_of(self.sources["source"], manifest)
        with_content: dict[str, str] = {}
        for account in accounts:
            file = account.file
            if fault := self._fault_of(account):
                return RunError(fault)
            if account.rows and with_content.setdefault(file.digest, file.url) != file.url:
                return RunError(
                    f"{with_content[file.digest]} and {file.url} have the same content, which "
                    "would count every row twice. Remove one of them."
                )
        if not with_content:
            others = f" and {counted(len(accounts) - 1, 'other file')}" * (len(accounts) > 1)
            return MissingInputError(f"There are no rows in {accounts[0].file.url}{others}.")
        return None

    def _fault_of(self, account: FileAccount) -> str | None:
        places, limit = self.context.places, self.context.max_rejects
        if any(part.facts.get("ambiguous") for part in account.parts):
            return f"{account.file.url}, {account.examples(places.steps, 1, ambiguous=True)[0]}"
        lines = account.rows + account.rejected
        if not lines or account.rejected / lines <= limit:
            return None
        return "\n".join(
            [
                f"{account.file.url}: {account.rejected:,} of {counted(lines, 'line')} malformed "
                f"({account.rejected / lines:.2%}), and --max-rejects allows {limit * 100:g}%.",
                *(f"  {example}" for example in account.examples(places.steps, _EXAMPLES)),
                f"All of them are in {rejects_path(places, 'source')}. Nothing was published.",
            ]
        )


def _method(recipe: dict[str, Any]) -> str:
    return to_json([recipe["version"], recipe["settings"]])
