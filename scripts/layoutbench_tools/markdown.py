"""Text and tables as Markdown."""

import re
from collections.abc import Sequence


def escape(text: str) -> str:
    # An underscore inside a word is no markup, and most layouts' names have one.
    return re.sub(r"[\\`*\[\]<>|$&~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def table(rows: Sequence[Sequence[str]], aligned: bool = False) -> str:
    """The first row is the header, and the cells are Markdown already.

    Aligned columns read well in a terminal. The last is never padded, so it can hold long notes.
    """
    widths = [max(map(len, column)) if aligned else 0 for column in zip(*rows, strict=True)]
    widths[-1] = 0
    lines = [rows[0], ["---".ljust(width, "-") for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
