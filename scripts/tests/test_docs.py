"""The manual's links lead somewhere, and the library's pages show only code that is compiled."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
LIBRARY = ["library", "layouts", "device-data", "records", "scan-and-filter", "sort-and-append"]
LIBRARY += ["matrices", "deep-copy", "mistakes"]
LIBRARY_PAGES = [ROOT / "docs" / f"{name}.md" for name in LIBRARY]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def links(page):
    """Each link's file and anchor."""
    for link in re.findall(r"\]\(([^) ]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def linked_examples(page):
    paths = {path for path, _ in links(page) if path.is_relative_to(ROOT / "examples")}
    return [path.read_text("utf-8") for path in paths if path.suffix == ".cu"]


def unindented(code):
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines())


def code_not_in(examples, page):
    """A blank line may stand for lines left out. A block that starts `// Wrong` is exempt."""
    blocks = re.findall(r"```cpp\n(?!// Wrong)(.*?)```", page.read_text("utf-8"), flags=re.DOTALL)
    parts = [part for block in blocks for part in block.split("\n\n")]
    sources = [unindented(text) for text in examples]
    return [part for part in parts if not any(unindented(part) in source for source in sources)]


@each(PAGES)
def test_links_lead_to_files_and_headings(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


@each(LIBRARY_PAGES)
def test_code_is_copied_from_an_example_that_the_page_links_to(page):
    assert code_not_in(linked_examples(page), page) == []


def test_the_readmes_code_is_copied_from_an_example():
    examples = [path.read_text("utf-8") for path in ROOT.glob("examples/**/*.cu")]
    assert code_not_in(examples, ROOT / "README.md") == []


@each(LIBRARY_PAGES)
def test_each_call_is_made_in_an_example_that_the_page_links_to(page):
    """A call is a name before ( or {, or one of the namespace. A single letter is a placeholder."""
    spans = " ` ".join(re.findall(r"`([^`\n]+)`", prose(page)))
    calls = re.findall(r"(\w\w+)(?:<[^`(]*>)?(?: \w+)?[({]", spans)
    calls += re.findall(r"layouts::(\w+)", spans)
    used = re.findall(r"\w+", re.sub(r"//.*", "", "".join(linked_examples(page))))
    assert set(calls) - set(used) == set()
