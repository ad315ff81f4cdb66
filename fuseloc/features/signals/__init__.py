"""Sorting signals in a sequence."""
