"""Generators of made-up inputs: for timing, never for judging quality."""
