"""Runs the guides as a reader would: the `sh` and `python` blocks of each page, in order, in a fresh folder."""

import re
import shlex
import shutil

import pytest
from typer.testing import CliRunner

from fuseloc.cli import app
from tests.support import EXAMPLES, REPOSITORY

PAGES = [REPOSITORY / "README.md", EXAMPLES / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# The README's install lines are tried by .ci/run, and the other page has a test of its own.
GUIDES = [page for page in PAGES[2:] if BLOCK.search(page.read_text("utf-8")) and page.stem != "adding-a-localizer"]


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guides_commands_run(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(block, names)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert (program, done.exit_code) == ("fuseloc", 0), done.output
            if "-o" in arguments:
                assert (tmp_path / arguments[arguments.index("-o") + 1]).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
