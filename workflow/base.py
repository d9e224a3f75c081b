"""What the named workflows share: generated samples, public data sets and reading options."""

import os
from collections.abc import Mapping
from typing import ClassVar

from mr.errors import UsageError
from mr.records import ReadOptions
from mr.store import StorePath, locate
from tasks import console, driver
from tasks.parameters import Choice, Option
from tasks.workflow_task import WorkflowTask

DEMO_FOLDER = "alsoliked-demo"
_COLUMN_HELP = "the column's name in the header, or its number from 1"

driver.install()


class Workflow(WorkflowTask):
    # For each public data set that `--source` may name, its file for each option.
    data_sets: ClassVar[Mapping[str, Mapping[str, str]]] = {}

    def write_sample(self, folder: StorePath) -> dict[str, str]:
        """Write made-up input, and return its file for each option."""
        raise UsageError(f"{self.task_family} needs --source and --out.")

    def addresses(self) -> tuple[str, dict[str, str]]:
        given = {option: getattr(self, option) for option in self.file_options}
        if not self.source and not self.out:
            out, found = DEMO_FOLDER, self.write_sample(locate(DEMO_FOLDER) / "made-up-sample")
            console.say(f"No --source and no --out: running on a made-up sample, in {out}/")
        elif self.out and self.source in self.data_sets and not os.path.exists(self.source):
            from workflow.data_sets import fetch

            out, found = self.out, fetch(self.source, self.data_sets[self.source])
        else:
            return super().addresses()
        return out, given | {
            option: file
            for option, file in found.items()
            if option == "source" or not given[option]
        }


class TableWorkflow(Workflow):
    """A workflow whose source is a table."""

    separator = Choice(["tab", "space", ",", ";", "|", "::"], "", "if it is not detected")
    decimal = Choice([".", ","], "", "the decimal mark, if a value like 1,500 leaves it open")
    time_format = Option("", "how times are written, if that is not clear, such as %d/%m/%Y")
    user_column = Option("", _COLUMN_HELP)
    item_column = Option("", _COLUMN_HELP)
    value_column = Option("", f"{_COLUMN_HELP}; with none, every value is 1")
    time_column = Option("", f"{_COLUMN_HELP}, or none")

    def read_options(self) -> ReadOptions:
        columns = {
            name.removesuffix("_column"): choice
            for name, choice in self.param_kwargs.items()
            if name.endswith("_column") and choice
        }
        return ReadOptions(self.separator, self.decimal, self.time_format, columns)
