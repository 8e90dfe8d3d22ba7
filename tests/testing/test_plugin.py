"""The plugin as a tester meets it: in a pytest process of its own, found by its entry point."""

import os
from pathlib import Path

import pytest
from lxml import html

from tests.devices.test_browser import site  # noqa: F401

pytest_plugins = ["pytester"]

SEARCH = """
def test_search(phone):
    phone.run("打开好物，搜索{query}")
    phone.expect(shows="筛选", absent="没有找到")
"""
SKILL = """format: 1
name: shop-search
app: com.example.shop
# written by a tester
says: ["打开好物，搜索{query}"]
slots: {query: {examples: [双肩包]}}
steps:
  - open_app: com.example.shop
  - tap: {id: search_bar}
  - type: {text: "{query}", into: {id: search_input}}
  - tap: {text: 搜索}
done_when:
  - shows: 筛选
  - shows: "{query}"
"""


@pytest.fixture
def tester(pytester, phone, monkeypatch):
    monkeypatch.setenv("DEJATAP_PATIENCE", "3")
    monkeypatch.setenv("PYTHONUTF8", "1")

    def run(source, *flags):
        pytester.makepyfile(test_app=source)
        return pytester.runpytest_subprocess("--dejatap-device", phone.address, *flags)

    return run


def with_skill(pytester):
    path = pytester.mkdir("skills") / "search.yaml"
    path.write_text(SKILL, encoding="utf-8")
    return path


def test_it_loads_nothing_and_makes_nothing_until_its_fixture_is_used(pytester):
    pytester.makepyfile(
        """
        import sys

        def test_unrelated(pytestconfig):
            ours = {name for name in sys.modules if name.startswith("dejatap")}
            assert ours == {"dejatap", "dejatap.testing", "dejatap.testing.plugin"}
            assert not {"pydantic", "langgraph", "lxml"} & set(sys.modules)
        """
    )
    only_ours = ("--disable-plugin-autoload", "-p", "dejatap")
    pytester.runpytest_subprocess(*only_ours).assert_outcomes(passed=1)
    assert not Path(os.environ["DEJATAP_HOME"]).exists()


def test_a_skill_is_learned_into_the_repository_and_replayed_in_ci(tester, pytester):
    tester(SEARCH.format(query="双肩包")).assert_outcomes(passed=1)
    (path,) = (pytester.path / "skills").iterdir()
    learned = path.read_bytes()
    assert b"{query}" in learned

    checks = """
def test_checks(phone):
    assert phone.run("打开好物，搜索帐篷").steps.explored == 0
    phone.expect("the screen shows 筛选")
    phone.expect("页面显示筛选", count=1, of="筛选")
    phone.expect(count=0, of="售罄")
    assert phone.screen.app == "com.example.shop"

def test_wrong_count(phone):
    phone.run("打开好物，搜索水杯")
    phone.expect(count=2, of="筛选", absent="筛选", shows="售罄")

def test_statement_that_needs_a_model(phone):
    phone.expect("the cart shows 2 items")

def test_unlearned(phone):
    phone.run("打开设置")
"""
    result = tester(checks, "--dejatap-replay-only", "--junit-xml=junit.xml")
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines(
        [
            "*“售罄” does not show. “筛选” shows. “筛选” shows 1 times, not 2.",
            "*dejatap reports*",
            "*Expected: the cart shows 2 items.*expect(shows=*",
            "*No skill fits*",
        ]
    )
    reports = [each.read_text("utf-8") for each in (pytester.path / "dejatap-reports").iterdir()]
    assert len(reports) == 3 and any("搜索水杯" in page for page in reports)
    assert "dejatap_report" in (pytester.path / "junit.xml").read_text("utf-8")
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == learned
    assert not (Path(os.environ["DEJATAP_HOME"]) / "memory.sqlite").exists()


def test_a_changed_app_fails_in_ci_and_is_healed_into_the_same_file_elsewhere(
    tester, pytester, phone
):
    path = with_skill(pytester)
    phone.update_app("com.example.shop")
    tester(SEARCH.format(query="帐篷"), "--dejatap-replay-only").assert_outcomes(failed=1)
    assert path.read_text("utf-8") == SKILL
    result = tester(SEARCH.format(query="帐篷"), "--dejatap-report", "all.html")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*test_search: healed: *", "*test_search: wrote search.yaml"])
    assert list(path.parent.iterdir()) == [path] and "home_query" in path.read_text("utf-8")
    (test,) = html.parse(pytester.path / "all.html").xpath("//details[@class='test healed'][@open]")
    healed = test.xpath(".//p[span[@class='tag healed']]/text()")
    assert healed and not any("open_app" in step for step in healed)
    assert "search_bar" in "".join(test.xpath(".//del/text()"))
    assert "home_query" in "".join(test.xpath(".//ins/text()"))


@pytest.mark.parametrize("inputs", [1, 2])
def test_a_crash_never_passes_in_ci(tester, pytester, phone, inputs):
    with_skill(pytester)
    phone.arm("app_closes", after=inputs, dialog=False)
    result = tester(SEARCH.format(query="帐篷"), "--dejatap-replay-only")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*“打开好物，搜索帐篷” failed*"])


def test_a_broken_skill_file_is_named_without_a_traceback(tester, pytester):
    with_skill(pytester).write_text(SKILL.replace("- tap: {id", "- tpa: {id"), encoding="utf-8")
    result = tester(SEARCH.format(query="帐篷"))
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*search.yaml, line 9*"])
    result.stdout.no_fnmatch_line("*folder.py*")


def test_a_site_is_cleared_linked_to_and_pictured_when_it_fails(pytester, site):  # noqa: F811
    start = site.add(
        "<p id=seen></p><input type=checkbox id=keep checked><label for=keep>Keep me</label>"
        "<script>seen.textContent = `Has ${document.cookie || 'none'} ${localStorage.length}`"
        "</script>"
    )
    login = site.add("In<script>document.cookie = 'a=1'; localStorage.b = 2</script>")
    pytester.makepyfile(
        f"""
        import pytest

        def test_log_in(phone):
            phone.open_link("{login}")
            phone.expect(shows="In")

        def test_starts_at_the_url_and_is_still_in(phone):
            phone.expect(shows="Has a=1 1", id="keep", checked=True)

        @pytest.mark.clean_app("127.0.0.1")
        def test_clean(phone):
            phone.expect(shows="Has none 0")
            phone.expect(shows="Keep us", timeout=0)
        """
    )
    result = pytester.runpytest_subprocess(
        f"--dejatap-device=browser:{start}", "--dejatap-report=all.html"
    )
    result.assert_outcomes(passed=2, failed=1)
    (test,) = html.parse(pytester.path / "all.html").xpath("//details[@class='test failed']")
    assert test.xpath("p/text()") == ["“Keep us” does not show. The nearest is “Keep me”."]
    assert test.xpath("img/@src")[0].startswith("data:image/webp;base64,UklGR")
