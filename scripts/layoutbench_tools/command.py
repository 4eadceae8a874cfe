"""What the commands have in common: their way to refuse."""

import signal
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

STANDARD_STREAM = Path("-")


class InputError(Exception):
    """Bad usage or input, with a message for the user."""


# In a checkout, launch.py sets this to what installs an extra's modules.
fetch_extra: Callable[[str, list[str]], None] | None = None


def require_extra(extra: str, modules: list[str]) -> None:
    if fetch_extra:
        fetch_extra(f".[{extra}]", modules)
    try:
        for module in modules:
            import_module(module)
    except ImportError as error:
        raise InputError(
            f"this format needs the optional extra '{extra}' ({error}); "
            f"in layoutbench's source folder, run: pip install '.[{extra}]'"
        ) from error


def run_command(command: Callable[[], int]) -> int:
    """The command's exit status, or 2 after a one-line message."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly in front of `head`
    try:
        return command()
    except (InputError, OSError) as error:
        print(f"{Path(sys.argv[0]).name}:", *_message(error).split(), file=sys.stderr)
        return 2


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
