import json
from importlib.resources import files

import pytest

SCHEMA = json.loads((files("layoutbench_tools") / "report.schema.json").read_text())


def violations(document):
    errors = pytest.importorskip("jsonschema").Draft202012Validator(SCHEMA).iter_errors(document)
    return [f"{error.json_path}: {error.message}" for error in errors]
