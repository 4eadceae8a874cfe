"""Text that may stand for something else: a number, a list or a missing value."""

import re
from collections import Counter
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .counts import SETTLE_MISSING

Kind = Literal["numbers", "lists", "text"]

MISSING = (
    *("", "-", ".", "?", "\\n", "na", "n/a", "<na>", "nan", "-nan", "none", "null"),
    *("#n/a", "#div/0!", "#name?", "#num!", "#ref!", "#value!"),
)
PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# Wide on purpose: what matches and is not plain gets refused, where it would be measured as text.
NUMBER_LIKE = re.compile(r"""[-+\u2212'"=$€£]*[.,]?\d[\d.,;|'\u2019_\s]*([eE][-+]?\d+)?[%"]?""")
LIST_LIKE = re.compile(
    r"""(?:c|list|set|tensor|\w*array)?[\[({]
        (?: [^\])}]*[\])}]?             # no bracket closes before the end, unlike [INFO] text
          | \s*(?:['"\[({]|[\w.]+\().*  # or the first item could hold one
          | [-+.\d]+,.*[\])}] )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


class Poll:
    """What a column of text holds, judged from an even sample of each of its pieces."""

    FIRST_SAMPLE, LATER_SAMPLES = 1024, 32

    def __init__(self) -> None:
        self._votes: Counter[tuple[Kind, int]] = Counter()
        self._saw_missing = False
        self.examples: dict[Kind, str] = {}

    def add(self, cells: Any) -> None:
        filled = np.flatnonzero(pc.binary_length(cells).to_numpy(zero_copy_only=False) > 0)
        size = self.LATER_SAMPLES if len(self._votes) > self.FIRST_SAMPLE else self.FIRST_SAMPLE
        for cell in cells.take(filled[:: len(filled) // size + 1]).to_pylist():
            text = cell.strip()
            if text.lower() in MISSING:
                self._saw_missing |= bool(text)
                continue
            kind = _kind_of(text)
            self._votes[kind, hash(text)] += 1
            self.examples.setdefault(kind, text)

    def outcome(self, text_wins_ties: bool) -> Kind:
        """Distinct cells vote too, so that one word for "missing" cannot outnumber the rest."""
        if not self._votes:
            return "numbers" if self._saw_missing else "text"
        every = Counter(kind for kind, _ in self._votes.elements())
        distinct = Counter(kind for kind, _ in self._votes)
        for votes in (every, distinct):
            if votes["numbers"] + votes["lists"] >= votes["text"] + text_wins_ties:
                return "lists" if votes["lists"] > votes["numbers"] else "numbers"
        return "text"


def _kind_of(text: str) -> Kind:
    if NUMBER_LIKE.fullmatch(text):
        return "numbers"
    return "lists" if LIST_LIKE.fullmatch(text) else "text"


def is_missing(cells: Any) -> Any:
    return pc.is_in(pc.ascii_lower(cells), pa.array(MISSING))


def to_numbers(cells: Any, allow_missing: bool) -> NDArray[np.float64]:
    """A missing one becomes NaN."""
    cells = pc.utf8_trim_whitespace(cells.fill_null(""))

    def refuse_any(wrong: Any, cause: str) -> None:
        if (first := pc.index(wrong, True).as_py()) >= 0:
            raise ValueError(f"value {first + 1} ({cells[first].as_py()!r:.40}) {cause}")

    missing = is_missing(cells)
    refuse_any(
        pc.invert(pc.or_(missing, pc.match_substring_regex(cells, PLAIN_NUMBER))),
        "is not a plain whole number; if the column is text, give --as bytes",
    )
    if not allow_missing:
        refuse_any(missing, f"is missing: {SETTLE_MISSING}, or --as bytes if the column is text")
    cells = pc.if_else(missing, "nan", cells)
    # 2.000 is two in some countries and two thousand in others, unless a 0.000 or 1.0 tells.
    pointed = pc.match_substring(cells, ".")
    if pc.all(pc.match_substring_regex(cells.filter(pointed), r"^[1-9]\d{0,2}\.\d{3}$")).as_py():
        refuse_any(
            pointed,
            "has a point that could mark decimals or thousands; save the numbers without it",
        )
    return np.asarray(cells.cast(pa.float64()))
