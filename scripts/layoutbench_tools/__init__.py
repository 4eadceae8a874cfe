"""The Python tools of layoutbench. docs/scripts.md describes them."""
