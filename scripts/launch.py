"""Starts a command from the checkout, in its .venv if this Python's packages will not do."""

import os
import sys
from importlib import import_module
from pathlib import Path

from layoutbench_tools import command
from requirements import satisfied

SCRIPTS = Path(__file__).resolve().parent
IN_VENV = 'source "$0" && need_python "$1" $2 || exit 2; exec "$python" "${@:3}"'
MODULES = {
    "compare": ["numpy", "scipy"],
    "figures": ["pandas"],
    "lengths": ["numpy", "pyarrow", "scipy"],
    "plot": ["jinja2", "matplotlib", "numpy", "PIL"],
    "tune": ["numpy", "pandas", "scipy"],
}


def launch(name: str) -> None:
    _require(".", MODULES[name])
    command.fetch_extra = lambda extra, modules: _require(extra, MODULES[name] + modules)
    sys.exit(import_module(f"layoutbench_tools.{name}.main").main())


def _require(requirement: str, modules: list[str]) -> None:
    """Starts the command again under a Python that has the modules, unless this one has."""
    if satisfied(modules):
        return
    wanted = " ".join(modules)
    if os.environ.get("LAYOUTBENCH_REQUIRED") != wanted:  # or it could go round for ever
        os.environ["LAYOUTBENCH_REQUIRED"] = wanted
        setup = str(SCRIPTS / "setup.sh")
        os.execvp("bash", ["bash", "-c", IN_VENV, setup, requirement, wanted, *sys.argv])
