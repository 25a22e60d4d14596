"""The manual's links lead somewhere, and what it repeats from the code agrees with the code."""

import re
from pathlib import Path

import pytest

from pylm.habits import OTHER_LIBRARIES

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def links(page):
    """The file and the anchor of each relative link."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
        path, _, anchor = target.partition("#")
        yield (page.parent / path if path else page).resolve(), anchor


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *MANUAL], ids=lambda p: p.name)
def test_every_link_resolves(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", prose(README))
    assert sorted(listed) == sorted(page.name for page in MANUAL)


def test_the_manual_names_the_libraries_that_the_errors_do():
    page = prose(ROOT / "docs" / "porting.md")
    section = page.split("## What other libraries do better")[1].split("\n## ")[0]
    rows = re.findall(r"(?m)^\| (.*) \| (.*) \| (.*) \|$", section.replace("`", ""))
    assert rows[2:] == list(OTHER_LIBRARIES)


def test_every_break_has_its_upgrade_step():
    rows = re.findall(r"(?m)^\|.*", prose(ROOT / "CHANGELOG.md"))
    assert rows
    assert [row for row in rows if re.search(r"\|\s*\|$", row)] == []
