"""Each module is a suite, with a function run(bench)."""
