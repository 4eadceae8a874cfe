import shlex

import numpy as np
import pytest

import made_up
from layoutbench_tools.lengths.main import main
from layoutbench_tools.plot.selection import choose_pictures
from layoutbench_tools.report import load_report


@pytest.fixture
def saved(tmp_path):
    """Writes a made-up report and gives its path."""
    return lambda document, name="report.json": made_up.write(document, tmp_path / name)


@pytest.fixture
def loaded(saved, tmp_path):
    return lambda document: load_report(tmp_path / saved(document))


@pytest.fixture
def few_pictures(monkeypatch):
    """plot.py works out all its pictures but draws only the first of each kind, to save time."""

    def choose(*arguments):
        return list({each.topic.kind: each for each in choose_pictures(*arguments)[::-1]}.values())

    monkeypatch.setattr("layoutbench_tools.plot.main.choose_pictures", choose)


@pytest.fixture
def lengths(tmp_path, capsys, monkeypatch):
    """Runs lengths.py on a file; gives its lines, or its message if it refuses."""
    monkeypatch.chdir(tmp_path)

    def run(command, content=None):
        name, *options = shlex.split(command)
        if isinstance(content, np.ndarray):
            np.save(name, content)
        elif content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        status = main([name, *options])
        output, message = capsys.readouterr()
        assert message.count("\n") == 1
        assert status == (0 if output else 2)
        return " ".join(output.splitlines()) or message

    return run
