"""Exits with 0 if this Python has the modules that are named, and none of them is too old."""

import re
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
DISTRIBUTIONS = {"Bio": "biopython", "PIL": "pillow"}  # where the names differ


def satisfied(modules: list[str]) -> bool:
    return all(find_spec(module) and not _too_old(module) for module in modules)


def _too_old(module: str) -> bool:
    """Whether it is installed, but below the version that pyproject.toml asks for."""
    name = DISTRIBUTIONS.get(module, module)
    # Python 3.10 has no TOML reader.
    floor = re.search(rf'"{re.escape(name)}>=([\d.]+)"', PYPROJECT.read_text("utf-8"))
    try:
        return floor is not None and _release(metadata.version(name)) < _release(floor[1])
    except metadata.PackageNotFoundError:
        return False


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


if __name__ == "__main__":
    sys.exit(not satisfied(sys.argv[1:]))
