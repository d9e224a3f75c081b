"""Putting the style, the scripts and the data into one file."""

import base64
import hashlib
import json
from importlib import resources
from string import Template
from typing import Any

from workflow.lookups.folding import PLAIN_LETTERS

_SCRIPTS = ("dom", "search", "explorer", "users", "charts", "changes", "run", "main")


def page_of(tabs: list[dict[str, Any]]) -> str:
    style, script = _asset("style.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    data = {"tabs": tabs, "plainLetters": PLAIN_LETTERS}
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; "
        f"script-src {_digest(script)}; base-uri 'none'; form-action 'none'",
        style=style,
        data=text.replace("<", r"\u003c"),  # without "<", no name can end the element
        script=script,
    )


def _asset(name: str) -> str:
    return resources.files("workflow.report").joinpath("assets", name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
