"""luigi.cfg: the packaged defaults under the user's own, and errors for what Luigi lets pass."""

import configparser
import difflib
import re
from collections.abc import Collection
from importlib import resources
from typing import Any

import luigi
from luigi.configuration.cfg_parser import CombinedInterpolation, EnvironmentInterpolation

from mr.errors import UsageError


class _LonePercentSigns(configparser.BasicInterpolation):
    """`max_fall = 40%` and `time_format = %d/%m/%Y` mean what they say."""

    def before_get(self, parser: Any, section: str, option: str, value: str, defaults: Any) -> str:
        escaped = re.sub(r"%%|%(?!\()", "%%", value)
        return super().before_get(parser, section, option, escaped, defaults)


def load_defaults() -> None:
    """Luigi's own way to add a config file would let it override the user's."""
    config, defaults = luigi.configuration.get_config(), configparser.ConfigParser()
    config._interpolation = CombinedInterpolation([_LonePercentSigns(), EnvironmentInterpolation()])
    defaults.read_string(resources.files("alsoliked_config").joinpath("luigi.cfg").read_text())
    for section in defaults.sections():
        for option, value in defaults.items(section):
            if not config.has_option(section, option):
                config.set(section, option, value)
    # Luigi reads its rpc_ options, and yet warns that nothing does.
    luigi.interface.core.ignore_unconsumed.update(defaults.options("core"))


def refuse_unknown_options(section: str, options: Collection[str]) -> None:
    """Luigi only warns, and runs with the default."""
    config = luigi.configuration.get_config()
    if isinstance(config, configparser.ConfigParser) and config.has_section(section):
        for key in config.options(section):
            if key.replace("-", "_") not in options and key not in config.defaults():
                raise unknown(f"luigi.cfg: [{section}] has no option", key, options)


def unknown(complaint: str, name: str, known: Collection[str]) -> UsageError:
    spelled = {choice.lower(): choice for choice in known}
    near = difflib.get_close_matches(name.lower(), spelled, 1)
    advice = f"Did you mean {spelled[near[0]]}?" if near else f"Choose from: {' '.join(known)}."
    return UsageError(f"{complaint} {name!r}. {advice}")
