"""Numbering words or names in the order of their bytes, though no task can hold them all."""
