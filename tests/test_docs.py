"""The docs name only what exists."""

import doctest
import re
from pathlib import Path

import pytest

from streamer.records.refusals import Reason

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/CARD.md")]


def test_the_python_example_runs():
    assert doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False) == (0, 6)


def test_each_dead_letter_reason_is_documented():
    page = (ROOT / "docs/records.md").read_text()
    assert [reason for reason in Reason if f"`{reason}`" not in page] == []


def test_each_failure_has_its_test():
    tests = "".join(path.read_text() for path in ROOT.glob("tests/stream/*.py"))
    named = re.findall(r"`(test_\w+)`", (ROOT / "docs/delivery.md").read_text())
    assert named and [name for name in named if f"def {name}(" not in tests] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
