"""Each user's recommendations, with the measures side by side."""

from typing import Any

from tasks.published import Published
from workflow.report.limits import Limits


def user_lists_of(published: Published, limits: Limits) -> dict[str, Any] | None:
    return None
