import os
from importlib.util import find_spec

import pytest


def needs(*, modules=(), missing=()):
    """Skip on a user's machine that lacks a part. Under CI that is a failure."""
    absent = [*missing, *(module for module in modules if not find_spec(module))]
    if absent:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs {' and '.join(absent)}")
