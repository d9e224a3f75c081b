"""Timings of whole commands beside their peers: `make bench`."""
