"""Failures that a user can act on. Each is shown as one message, with its own exit status."""

from mr.records import SourceFile


class RunError(Exception):
    """The run failed for a reason that the message explains."""

    exit_status = 1


class InputError(RunError):
    """A user's file, or a member of an archive, cannot be read at all."""

    def __init__(self, file: SourceFile, member: str, cause: str, line: int | None = None) -> None:
        self.file = file
        self.fault = f"{'/' * bool(member)}{member}{f', line {line}' if line else ''}: {cause}"
        super().__init__(f"{file.url}{self.fault}")


class UsageError(RunError):
    """An option or the configuration is wrong."""

    exit_status = 2


class MissingInputError(RunError):
    exit_status = 3


class AlreadyRunningError(RunError):
    exit_status = 4


class HeldBackError(RunError):
    """The result was computed, but the checks kept it from being published."""

    exit_status = 5


def describe(error: BaseException) -> str:
    """The message for a failure that is no fault of the program."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "Out of memory. Give --memory a lower figure, and the work is cut smaller."
    return str(error)
