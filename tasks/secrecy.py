"""Keeping the passwords in URLs out of all that is shown or stored."""

import re

SECRET_OPTION = re.compile(r"(?<=[?&])(\w*password|authMechanismProperties)=([^&\s]*)", re.I)
_LOGIN = re.compile(r"(\b[a-z][a-z0-9+]*://[^\s:/]*:)(?!\d+/)\S*@", re.I)


def without_passwords(text: str) -> str:
    return _LOGIN.sub(r"\1***@", SECRET_OPTION.sub(r"\1=***", text))
