"""Rewrites each marked table in the docs from the reference reports."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from .. import markdown
from ..command import run_command
from . import advice, algorithms, device_data, findings, gpus, kernels, method, transfers

MARKED = re.compile(r"(<!-- table: (\w+)\.(\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
MODULES = {
    module.__name__.rpartition(".")[2]: module
    for module in (advice, algorithms, device_data, findings, gpus, kernels, method, transfers)
}


def with_tables(page: str, folder: Path) -> str:
    def fill(mark: re.Match[str]) -> str:
        opening, module, name, closing = mark.groups()
        text = markdown.table(getattr(MODULES[module], name)(folder))
        return f"{opening}\n{text}\n\n{closing}"

    return MARKED.sub(fill, page)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with a folder of reports for each GPU")
    parser.add_argument("pages", type=Path, nargs="+", help="Markdown files")
    options = parser.parse_args(arguments)

    def rewrite() -> int:
        for page in options.pages:
            page.write_text(with_tables(page.read_text("utf-8"), options.folder), "utf-8")
        return 0

    return run_command(rewrite)
