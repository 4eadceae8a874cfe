"""Prints the row lengths of a data file."""
