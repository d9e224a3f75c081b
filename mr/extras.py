"""Optional dependencies, each of which an extra installs."""

import sys
from importlib.util import find_spec

from mr.errors import UsageError


def require(module: str, *, extra: str, purpose: str) -> None:
    if sys.modules.get(module) is None and find_spec(module) is None:
        raise UsageError(
            f"{module} is needed for {purpose}, but is not installed. "
            f'In the project\'s folder, run: pip install ".[{extra}]"'
        )
