"""Compiled routines that several jobs share: arrays in, arrays out."""
