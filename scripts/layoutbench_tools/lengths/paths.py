"""Finds what --column and --level name in nested data."""

from collections.abc import Collection

from .request import NUMBER_MEANINGS, Request

MOST_NAMES_SHOWN = 40


class NoSuchColumnError(ValueError):
    def __init__(self, names: Collection[str], asked: str | None, parent: str = "") -> None:
        shown = [repr(parent + name) for name in list(names)[:MOST_NAMES_SHOWN]]
        if len(names) > len(shown):
            shown.append(f"and {len(names) - len(shown):,} more")
        parts = [] if asked is None else [f"has no column {parent + asked!r}"]
        parts += [f"choose with --column from: {', '.join(shown)}"] if shown else []
        super().__init__("; ".join(parts) or "holds no columns")


def choose_column(names: Collection[str], asked: str | None, parent: str = "") -> str:
    name, rest = split_path(names, asked, parent)
    if rest is not None:
        raise NoSuchColumnError(names, asked, parent)
    return name


def split_path(
    names: Collection[str], path: str | None, parent: str = ""
) -> tuple[str, str | None]:
    """The name that starts the path, and the rest. A name may hold dots, so the longest wins."""
    if path is None:
        starts = list(names) if len(names) == 1 else []
    else:
        starts = [name for name in names if f"{path}.".startswith(f"{name}.")]
    if not starts:
        raise NoSuchColumnError(names, path, parent)
    name = max(starts, key=len)
    if starts.count(name) > 1:
        raise ValueError(f"has several columns named {parent + name!r}")
    return name, None if path in (None, name) else str(path)[len(name) + 1 :]


def check_level(request: Request, depth: int, of_text: bool) -> None:
    """Refuses to guess the level of lists that are `depth` deep, or to go below their items."""
    if request.level is None:
        if depth > 1:
            raise ValueError(
                "holds lists of lists: give --level 1 for the lengths of the outer ones, "
                "--level 2 for those inside them, and so on"
            )
    elif request.level > depth + (of_text or request.meaning in NUMBER_MEANINGS):
        holds = f"its lists end at level {depth}" if depth else "it holds no lists"
        raise ValueError(f"has no --level {request.level}: {holds}")
