"""Delimited text in, bucketed columns out; and result tables back to files."""
