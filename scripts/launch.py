"""Starts a command from the checkout, in its .venv if this Python lacks a package."""

import os
import sys
from importlib import import_module
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
IN_VENV = 'source "$0" && need_python . "$1" && exec "$python" "${@:2}"'


def launch(command: str) -> None:
    try:
        sys.exit(import_module(f"layoutbench_tools.{command}.main").main())
    except ModuleNotFoundError as error:
        if error.name is None or Path(sys.prefix).resolve() == (SCRIPTS.parent / ".venv").resolve():
            raise
        os.execvp("bash", ["bash", "-c", IN_VENV, str(SCRIPTS / "setup.sh"), error.name, *sys.argv])
