"""What the three commands have in common: their way to refuse."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path


class InputError(Exception):
    """Bad usage or input, with a message for the user."""


def run_command(command: Callable[[], int]) -> int:
    """The command's exit status, or 2 after a one-line message."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly in front of `head`
    try:
        return command()
    except (InputError, OSError) as error:
        print(f"{Path(sys.argv[0]).name}:", *str(error).split(), file=sys.stderr)
        return 2
