"""Failures that a user can act on. Each is shown as one message, with its own exit status."""


class RunError(Exception):
    """The run failed for a reason that the message explains."""

    exit_status = 1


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
