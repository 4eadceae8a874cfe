"""The tables in docs/, made from the reference reports."""
