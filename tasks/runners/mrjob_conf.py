"""A runner's options: the packaged mrjob.conf, with the user's own on top."""

import difflib
import os
from importlib import resources
from typing import Any

import yaml
from mrjob.conf import (
    _conf_object_at_path,
    combine_opts,
    find_mrjob_conf,
    load_opts_from_mrjob_confs,
)
from mrjob.options import _combiners

from mr.errors import UsageError

# The data's own store would not use these, so that the two would reach different accounts.
_AWS_ACCESS = {"aws_access_key_id", "aws_secret_access_key", "aws_session_token", "s3_endpoint"}


def read_options(runner_class: Any) -> dict[str, Any]:
    """Every option of this mrjob runner class. One that is not set is None or empty."""
    names, own = runner_class.OPT_NAMES, _own_file()
    paths = [str(resources.files("alsoliked_config") / "mrjob.conf"), *filter(None, [own])]
    try:
        if own and (strays := set(_conf_object_at_path(own) or ()) - {"runners", "include"}):
            raise ValueError(
                f"{min(strays)} is not a section; a runner's options go under runners:"
            )
        layers = load_opts_from_mrjob_confs(runner_class.alias, paths)
        for path, options in layers:
            _check_names(path, options, runner_class)
        return dict(combine_opts(_combiners(names), dict.fromkeys(names), *dict(layers).values()))
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise UsageError(
            f"{own} is not a valid mrjob.conf: {' '.join(str(error).split())}"
        ) from None


def _own_file() -> str | None:
    if named := os.environ.get("MRJOB_CONF"):
        if not os.path.isfile(os.path.expanduser(named)):
            raise UsageError(f"MRJOB_CONF names {named}, and there is no such file.")
    elif os.path.isfile("mrjob.conf"):
        return os.path.abspath("mrjob.conf")
    return find_mrjob_conf()  # type: ignore[no-any-return]


def _check_names(path: str, options: dict[str, Any], runner_class: Any) -> None:
    """mrjob would only log a misspelt option, and go on without it."""
    for name in options.keys() - runner_class.OPT_NAMES:
        near = difflib.get_close_matches(name, runner_class.OPT_NAMES, 1)
        guess = f" Did you mean {near[0]}?" if near else ""
        raise UsageError(f"{path}: the {runner_class.alias} runner has no option {name}.{guess}")
    for name in options.keys() & _AWS_ACCESS:
        raise UsageError(
            f"{path}: {name} is not used. Keys and endpoints come from AWS's own settings, such as "
            "AWS_PROFILE and AWS_ENDPOINT_URL."
        )
