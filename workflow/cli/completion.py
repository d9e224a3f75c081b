"""Shell completion. The scripts ask this command for candidates, so they never go out of date."""

import argparse
from argparse import Namespace

import workflow
from workflow.cli import COMMANDS, parser_of
from workflow.cli.arguments import Parser
from workflow.cli.output import Answer

# Where there is no candidate, each shell falls back to file names.
_SCRIPTS = {
    "bash": """\
_alsoliked() {
    local IFS=$'\\n' words=("${COMP_WORDS[@]:1:COMP_CWORD}")
    COMPREPLY=($(alsoliked completion bash --words "${words[@]}" 2>/dev/null))
}
complete -o default -F _alsoliked alsoliked""",
    "zsh": """\
_alsoliked() {
    local -a found
    found=(${(f)"$(alsoliked completion zsh --words "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (($#found)); then compadd -- $found; else _files; fi
}
compdef _alsoliked alsoliked""",
    "fish": """\
function __alsoliked
    set -l words (commandline -opc)
    set -l begun (commandline -ct)
    alsoliked completion fish --words $words[2..] "$begun" 2>/dev/null
end
complete -c alsoliked -a '(__alsoliked)'""",
}


def add_arguments(parser: Parser) -> None:
    parser.add_argument("shell", choices=_SCRIPTS)
    parser.add_argument("--words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    parser.epilog = 'In ~/.bashrc: eval "$(alsoliked completion bash)"'


def answer(options: Namespace) -> Answer:
    if options.words is None:
        return Answer(_SCRIPTS[options.shell], _SCRIPTS[options.shell].splitlines())
    *before, begun = options.words or [""]
    found = [word for word in _candidates(before, begun) if word.startswith(begun)]
    return Answer(found, found)


def _candidates(before: list[str], begun: str) -> list[str]:
    if not before:
        return [*COMMANDS, *workflow.WORKFLOWS, "--help", "--version"]
    if before == ["plan"] or before[-1] == "--workflow":
        return list(workflow.WORKFLOWS)
    if before == ["completion"]:
        return list(_SCRIPTS)
    choices = _options(before[1] if before[0] == "plan" else before[0])
    return list(choices) if begun.startswith("-") else choices.get(before[-1], [])


def _options(name: str) -> dict[str, list[str]]:
    """Each flag of a command or workflow, with its choices if it has any."""
    if name in workflow.WORKFLOWS:
        return {
            f"--{option.replace('_', '-')}": list(getattr(parameter, "choices", []))
            for option, parameter in getattr(workflow, name).get_params()
        }
    return {
        flag: list(action.choices or [])
        for action in (parser_of(name)._actions if name in COMMANDS else [])
        for flag in action.option_strings
        if flag.startswith("--") and action.help != argparse.SUPPRESS
    }
