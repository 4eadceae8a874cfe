import json
from importlib.resources import files

from jsonschema import Draft202012Validator

SCHEMA = json.loads((files("layoutbench_tools") / "report.schema.json").read_text())


def violations(document):
    errors = Draft202012Validator(SCHEMA).iter_errors(document)
    return [f"{error.json_path}: {error.message}" for error in errors]
