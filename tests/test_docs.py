"""The docs' commands and code run, page by page, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main

from dejatap.cli import _with_optional_values
from dejatap.cli.app import app
from dejatap.settings import Settings
from dejatap.skills.files import parse_skills

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")])
BLOCK = re.compile(r"(<!-- not run: .+ -->\n)?^```(\w*)\n((?s:.*?))^```$", re.M)
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(code):
    for line in code.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if "dejatap" in words:
            yield words[words.index("dejatap") + 1 :]


def parse(words):
    """Fails for a command or flag that does not exist, and runs nothing."""
    command, words = typer.main.get_command(app), _with_optional_values(words)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("dejatap", words)


@pages
def test_the_commands_and_code_of_a_page_work(page, cli):
    for not_run, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            program = compile(code, page.name, "exec")
            if not not_run:
                run_python(program)
        elif language == "yaml" and "steps:" in code and "says:" in code:
            assert parse_skills(code)
        elif language == "sh":
            for words in commands(code):
                parse(words)
                if not not_run:
                    ran = cli(*words)
                    assert ran.returncode == 0, (words, ran.stdout, ran.stderr)


def run_python(program):
    names = {}
    exec(program, names)
    if "agent" in names:
        names["agent"].close()


@pages
def test_links_lead_to_files(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_every_setting_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in Settings.model_fields if f"DEJATAP_{name.upper()}" not in manual] == []
