import doctest
import re
import runpy

import pytest
from studies_on_disk import REPOSITORY

PAGES = {
    path.name: path for path in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
}


def text_of(path):
    return path.read_text(encoding="utf-8")


def anchors(path):
    headings = re.findall(r"^#+ (.+)", text_of(path), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [name for name, path in PAGES.items() if ">>>" in text_of(path)])
def test_the_examples_run(page):
    outcome = doctest.testfile(str(PAGES[page]), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text_of(PAGES[page])):
        target = PAGES[page].parent / (file or page)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("page", ["commands.md", "all-settings.md", "api.md"])
def test_the_reference_is_current(page):
    written = runpy.run_path(str(REPOSITORY / "docs/write_reference.py"))["page"](page)
    assert text_of(PAGES[page]) == written, "run `python docs/write_reference.py`"
