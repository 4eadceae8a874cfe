"""A list that was saved as text, the way JSON, Python, NumPy, R or PostgreSQL prints it."""

import ast
import contextlib
import json
import re
from typing import Any

from .cells import MISSING

STRING = r"""[bu]?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\b(?:nan|inf|infinity)\b)"
ITEM = re.compile(rf"{STRING}|{NUMBER}|\b(?:true|false|none|null|na)\b", re.I | re.DOTALL)
# Each brings the text nearer to a Python list of zeros. They apply once the items are zeros.
REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\bnp\.[a-z]+_?0?\(0\)", "0"),  # np.float64(1.5)
        (r",\s*dtype=[\w.]+", ""),
        (r"\b(?:array|list|tensor)\((?=\[)", "("),
        (r"^c\((.*)\)$", r"[\1]"),
        (r"\{(?![^{}]*:)([^{}]*)\}", r"[\1]"),  # unless it is a record
        (r"^\{(?![^{}]*:)(.*)\}$", r"[\1]"),
    ]
]
SPACE_BETWEEN_ITEMS = re.compile(r"(?<=[0\])}])\s+(?=[0\[({])")


def parse_list(cell: str | None) -> list[Any] | None:
    """Keeps the nesting, but not always the items. A missing list is None."""
    if cell is None or (cell := cell.strip()).lower() in MISSING:
        return None
    if cell.startswith("["):
        with contextlib.suppress(ValueError):
            return list(json.loads(cell))
    outline = " ".join(ITEM.sub("0", cell.replace("...", "…")).split())
    if "…" in outline:
        raise ValueError(f"{cell!r:.40} was shortened with '...' when it was saved")
    for pattern, replacement in REWRITES:
        outline = pattern.sub(replacement, outline)
    # NumPy leaves out the commas. Beside commas, a space is more likely a part of an item.
    if "," not in outline or "array(" in cell:
        outline = SPACE_BETWEEN_ITEMS.sub(",", outline)
    if outline.startswith(("[", "(")):
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            if isinstance(items := ast.literal_eval(outline), list | tuple):
                return list(items)
    raise ValueError(f"{cell!r:.40} is not a list; if the column is text, give --as bytes")
