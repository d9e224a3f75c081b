"""A database's URL, with its passwords taken out at once so that nothing can show them."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from mr.errors import UsageError
from mr.extras import require
from tasks.secrecy import SECRET_OPTION

PASSWORD_VARIABLE = "ALSOLIKED_DB_PASSWORD"
_KINDS = {
    "sqlite": "sqlite",
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mongodb": "mongodb",
    "mongodb+srv": "mongodb",
}
_CLIENTS = {"postgresql": "psycopg", "mongodb": "pymongo"}


@dataclass(frozen=True)
class Address:
    kind: str
    url: str  # with no secret in it
    secrets: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # by client option

    @classmethod
    def parse(cls, text: str, folder: str = "") -> "Address":
        """A relative SQLite file lies in `folder`."""
        scheme, _, rest = text.partition("://")
        kind = _KINDS.get(scheme.lower())
        if kind is None or "://" not in text:
            raise UsageError("A database URL begins with sqlite://, postgresql:// or mongodb://.")
        if kind == "sqlite":
            return cls(kind, f"sqlite:///{_sqlite_file(rest, folder)}")
        secrets = {name: unquote(value) for name, value in SECRET_OPTION.findall(rest)}
        rest = re.sub(f"{SECRET_OPTION.pattern}&?", "", rest, flags=re.I).rstrip("?&")
        # Up to the last @, so that an unescaped @, / or # cannot pass for part of the host.
        if login := re.fullmatch(r"([^:/\[]*):(.*)@(.*)", rest, re.DOTALL):
            secrets["password"] = unquote(login[2])
            rest = f"{login[1]}@{login[3]}" if login[1] else login[3]
        return cls(kind, f"{scheme.lower()}://{rest}", tuple(secrets.items()))

    def __str__(self) -> str:
        return self.url

    def driver(self) -> str:
        if client := _CLIENTS.get(self.kind):
            require(client, extra=self.kind, purpose=f"{self.kind}:// addresses")
        return f"tasks.export.{self.kind}:{self.kind.capitalize()}"

    def credentials(self) -> dict[str, str]:
        password = os.environ.get(PASSWORD_VARIABLE)
        return ({"password": password} if password else {}) | dict(self.secrets)

    def scrub(self, text: str) -> str:
        for secret in filter(None, self.credentials().values()):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        return text


def _sqlite_file(rest: str, folder: str) -> str:
    """SQLAlchemy's convention: three slashes before a relative path, four before an absolute."""
    path = rest.removeprefix("/")
    if not path or path == ":memory:":
        raise UsageError("Name a file, as in sqlite:///here.db or sqlite:////srv/absolute.db.")
    return os.path.abspath(os.path.join(folder, os.path.expanduser(path)))
