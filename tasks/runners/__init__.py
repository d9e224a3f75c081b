"""The runners by name. Each is imported only when chosen."""

RUNNERS = {
    "inline": "tasks.runners.one_machine:InlineRunner",
    "local": "tasks.runners.one_machine:LocalRunner",
}
