"""Skills learned once from a scripted model and replayed with none. The page is the judge."""

import json
import threading
from contextlib import closing

import pytest

from benchmarks.bench import PATIENCE, run
from benchmarks.miniwob import OnBrowser
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.devices import open_device
from dejatap.memory import Memory
from dejatap.settings import Settings
from dejatap.skills.files import dump_skill
from dejatap.skills.skill import Skill
from tests.devices.test_browser import Site
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, number_of, open_app, tap, type_

END = """<meta charset=utf-8><script>
const $ = (id) => document.getElementById(id);
const end = (what) => document.body.innerHTML = `<h1>All set</h1><p>${what}</p>`;
</script>"""
PAGER = """<div id=shown></div><div id=bar></div><script>
function show(n) {
  $("shown").innerHTML = PAGES[n - 1];
  const to = (page, text) => `<button onclick="show(${page})" class=${page == n ? "active" : "to"}>
    ${text}</button>`;
  $("bar").innerHTML = (n > 1 ? to(n - 1, "Previous") : "") +
    PAGES.map((_, at) => to(at + 1, LABELS[at])).join("") + (ARROW ? to(n + 1, "Next") : "");
}
show(START)</script>"""


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture(scope="module")
def browser(site):
    settings = Settings(browser_viewport="400x300")
    with closing(open_device(f"browser:{site.add('Start')}", settings)) as device:
        yield device


class Web:
    def __init__(self, site, browser, home):
        self.site, self.browser = site, browser
        self.settings = {"home": home, "patience": PATIENCE, "screenshots": "never"}

    def teach(self, html, task, *moves, values=None):
        with Endpoint(Scripted(*moves, shows="All set", values=values)) as model:
            result = self.run(html, task, model="scripted", base_url=model.url)
        assert result.status == "done", result.reason

    def run(self, html, task, **model):
        self.browser.open_app(self.site.add(END + html))
        settings = Settings(**self.settings, max_failures=1, **model)
        with closing(OnBrowser(settings, self.browser)) as runner:
            result = run(runner, task, only_apps=["127.0.0.1"])
            self.skills = "".join(map(dump_skill, runner.memory.skills.all()))
        return result

    def replay(self, html, task):
        """What the page took, or None where the run stopped before that."""
        result, texts = self.run(html, task), self.browser.read().texts()
        assert not result.steps.explored
        assert result.status == ("done" if texts[0] == "All set" else "stopped"), result.reason
        return texts[1] if result.status == "done" else None


@pytest.fixture
def web(site, browser, tmp_path):
    return Web(site, browser, tmp_path)


def paged(pages, labels="123", start=1):
    given = {"PAGES": pages, "LABELS": list(labels), "ARROW": labels == "123", "START": start}
    constants = "".join(f"const {name} = {json.dumps(value)};" for name, value in given.items())
    return f"<script>{constants}</script>{PAGER}"


def test_a_password_in_the_task_is_a_slot_and_a_dialog_that_cut_in_is_a_popup(web):
    def form(nagging):
        return f"""<input id=who placeholder=Account><input id=key type=password placeholder=Key>
        <button onclick="end($('who').value + ' ' + $('key').value.length)">Log in</button>
        <dialog id=nag>Rest your eyes<button onclick="$('nag').close()">Cancel</button></dialog>
        <script>$("{nagging}").addEventListener("focus", () => $("nag").showModal(), {{once: true}})
        </script>"""

    who, key = type_("ann", "Account"), type_("tr0ub4dor", "Key")
    moves = who, tap("Cancel"), [who, key, tap("Log in")]
    web.teach(form("who"), 'Log in as "ann" with "tr0ub4dor"', *moves, values={"user": "ann"})
    assert "tr0ub4dor" not in web.skills and "Cancel" not in web.skills
    assert web.replay(form("key"), 'Log in as "bob" with "horse"') == "bob 5"


def test_each_layout_has_its_version_and_fields_go_by_their_labels(web):
    def form(labels, button):
        fields = "".join(f"<p>{text} <input name={name}></p>" for name, text in labels.items())
        said = "end(this.form.from.value + '>' + this.form.to.value)"
        return f'<form>{fields}<button type=button onclick="{said}">{button}</button></form>'

    old, new = {"from": "From", "to": "To"}, {"from": "Origin", "to": "Destination"}
    task, values = "Plan a trip from Oslo to Bergen", {"start": "Oslo", "end": "Bergen"}
    for labels, button in (old, "Submit"), (new, "Go"):
        moves = type_("Oslo", f"field.*{labels['from']}"), type_("Bergen", f"field.*{labels['to']}")
        web.teach(form(labels, button), task, [*moves, tap(button)], values=values)
    for labels, button in (old, "Submit"), (new, "Go"):
        turned = form(dict(reversed(labels.items())), button)
        assert web.replay(turned, "Plan a trip from Rome to Pisa") == "Rome>Pisa"
    doubtful = web.run(form(old, "Submit"), "Plan a trip from Rome or Bari to Pisa")
    assert doubtful.status == "stopped" and "each value in quotes" in doubtful.reason


def test_letter_case_tells_twins_apart_and_true_twins_stop_the_run(web):
    def buttons(*labels):
        return "".join(f"<button onclick=end({n})>{text}</button>" for n, text in enumerate(labels))

    web.teach(buttons("red", "blue"), 'Tap "blue"', tap("blue"))
    assert web.replay(buttons("blue", "Red", "red"), 'Tap "red"') == "2"
    assert web.replay(buttons("blue", "red", "red"), 'Tap "red"') is None


def test_pages_are_turned_until_the_named_one_shows(web):
    def staff(*names):
        card = "<h2>{0}</h2>Desk <a id=desk href=# onclick=\"end('{0}')\">{1}</a>"
        return paged([card.format(name, 100 * len(name) + n) for n, name in enumerate(names)])

    moves = tap("Next"), tap("501")
    web.teach(staff("Ann", "Boris", "Cy"), "Ring Boris", *moves, values={"name": "Boris"})
    assert web.replay(staff("Dee", "Eve Marie", "Eve"), "Ring Eve") == "Eve"
    assert web.replay(staff("Dee", "Eve Marie", "Eve"), "Ring Dee") == "Dee"


def test_tabs_are_looked_through_for_the_very_word(web):
    def shelves(*words):
        link = "<a href=# onclick=\"end('{0}')\">{0}</a>"
        return paged([link.format(word) for word in words], ("Fruit", "Trees", "Misc"))

    web.teach(shelves("fig", "oak", "pen"), 'Look up "oak"', tap("Trees"), tap("oak"))
    assert web.replay(shelves("Lime", "elm", "lime"), 'Look up "lime"') == "lime"


def test_a_place_is_counted_across_pages_from_the_first(web):
    def hits(start=1):
        row = "<div><a class=title href=# onclick=end({0})>Hit {1}</a><p>About {1}</p></div>"
        pairs = enumerate(("ab", "cd", "ef"))
        rows = [[row.format(2 * n + at + 1, x) for at, x in enumerate(two)] for n, two in pairs]
        return paged(["".join(each) for each in rows], start=start)

    web.teach(hits(), "Open the 5th result", tap('"3"'), tap("Hit e", choose="the 5th result"))
    assert web.replay(hits(), "Open the fourth result") == "4"
    assert web.replay(hits(start=2), "Open the 1st result") is None


def test_a_named_command_is_taken_from_its_row_or_from_the_rows_menu(web):
    def feed(*names):
        post = """<li style="height: 120px; position: relative"><b>{0}</b>
          <button onclick="end('Pin {0}')">Pin</button>
          <button onclick="this.nextElementSibling.hidden = false">More</button>
          <ul hidden style="position: absolute; top: 110px; background: white; z-index: 1">
          <li onclick="end('Hide {0}')">Hide {0}<li onclick="end('Copy {0}')">Copy</ul>"""
        return f"<ul>{''.join(map(post.format, names))}</ul>"

    def more(request):
        return {"do": "tap", "element": number_of("More", request)}

    page = feed("Ann", "Bob", "Cy", "Dee", "Eve")
    web.teach(page, 'For Ann, choose "Hide"', more, tap("Hide Ann"), values={"user": "Ann"})
    for command, name in ("Pin", "Dee"), ("Copy", "Cy"), ("Hide", "Bob"):
        assert web.replay(page, f'For {name}, choose "{command}"') == f"{command} {name}"


def test_a_skill_opens_the_page_that_it_was_learned_on(web, site):
    address = site.add(END + "<button onclick=end('watered')>Water</button>")
    web.teach("Elsewhere", "Water the plants", open_app(address), tap("Water"))
    assert web.replay("Elsewhere", "Water the plants") == "watered"


def test_a_program_does_not_go_on_where_a_dialog_took_its_field_away(web):
    form = """<input id=who placeholder=Name onfocus="once()"><dialog id=ask>Still there?
    <button onclick="end('gone')">OK</button><button onclick="$('ask').close()">Cancel</button>
    </dialog><button onclick="end($('who').value)">OK</button><script>let asked = ASKED;
    function once() { if (!asked) $("ask").showModal(); asked = true }</script>"""
    program = """def run(name):
    type_text(name, find(role="field"))
    tap(find("OK"))
    expect(appeared("All set"), "it was taken")"""
    write = {"program": program, "slots": {"name": {"value": "Ann"}}}
    script = Scripted(type_("Ann"), tap('"OK"'), shows="All set", write=write)
    with Endpoint(script) as model:
        more = {"model": "scripted", "base_url": model.url, "learn": "programs"}
        web.run(form.replace("ASKED", "true"), 'Enter "Ann"', **more)
    result = web.run(form.replace("ASKED", "false"), 'Enter "Bob"')
    assert (result.status, result.history[0].verdict) == ("stopped", "no_change")
    assert not web.browser.read().shows("All set")


ASKING = """<meta charset=utf-8><body style="font-size: 12px"><script>
const chrome = `<div style="float: left; width: 90px; height: 280px">
  <input placeholder=Filter size=6><br><a href=#>Help</a><br><a href=#>Staff</a></div>`;
const show = (html) => document.body.innerHTML = chrome + html;
function ask() {
  show(`<h3>Last step</h3><p>QUESTION</p><p>This is for good.</p>
    <button onclick="show('<h1>All set</h1>')">YES</button> <a href=#>NO</a>`);
}
</script><h3>Stock</h3><p>Anvil</p><p>Three are left</p><p>Since May</p>
<select><option>Action<option>Delete selected</select><button onclick="ask()">Go</button>
<button onclick="ask()">Delete</button>"""


def asking(question='Delete the product "Anvil"?', yes="Yes, I am sure", no="Take me back"):
    return ASKING.replace("QUESTION", question).replace("YES", yes).replace("NO", no)


@pytest.mark.parametrize(
    ("page", "yes", "asked"),
    [
        (asking(), "Yes, I am sure", "Delete 「Anvil」 with"),
        (asking("Anvil wirklich entfernen?", "Jawohl", "Lieber nicht"), "Jawohl", "can be undone"),
    ],
    ids=["English", "German"],
)
def test_a_question_between_a_sites_menus_is_not_answered_unasked(web, page, yes, asked):
    web.browser.open_app(web.site.add(page))
    with closing(OnBrowser(Settings(**web.settings), web.browser)) as runner:
        result = runner.run(order_of(f'tap "Go", tap "{yes}"'), Control())
    assert result.status == "paused" and asked in result.reason
    assert "All set" not in web.browser.read().texts()


@pytest.mark.parametrize("way", ['tap "Delete"', 'tap "Action", tap "Delete selected", tap "Go"'])
def test_a_deletion_and_the_page_that_confirms_it_are_one_commit(web, way):
    web.run(asking(), f'{way}, tap "Yes, I am sure"')
    assert "All set" in web.browser.read().texts()


def given(web, program):
    skill = Skill(format=2, name="by-hand", app="127.0.0.1", says=["Do it"], program=program)
    with Memory.open(Settings(**web.settings)) as memory:
        memory.skills.save(skill, written=True)


def test_a_program_reads_again_where_a_state_follows_its_step_late(web):
    given(
        web,
        """def run():
    tap(find("Mute"))
    box = find(role="checkbox")
    expect(box.checked and box, "it is muted")
""",
    )
    late = "this.innerText = 'Undo'; setTimeout(() => $('box').checked = true, 400)"
    page = f'<label><input type=checkbox id=box>Muted</label><button onclick="{late}">Mute</button>'
    web.settings["patience"] = 10
    assert web.run(page, "Do it").status == "done"


def test_a_program_goes_on_once_the_model_has_closed_what_cut_its_typing_short(web, monkeypatch):
    given(
        web,
        """def run():
    open_app("127.0.0.1")
    type_text("ann", find(role="field"))
    tap(find("Go"))
    expect(appeared("All set"), "it went")
""",
    )
    page = """<input id=who onfocus="window.nagged ||= !$('nag').showModal()">
    <button onclick="end($('who').value)">Go</button>
    <dialog id=nag>Stay here?<button>Leave</button>
    <button onclick="$('nag').close(); $('who').blur()">Cancel</button>"""
    # A restart comes back to the first page.
    monkeypatch.setitem(web.site.pages, "/0", END + page)
    script = Scripted(tap('"Cancel"'), shows="All set", settle={"does": "safe"})
    with Endpoint(script) as model:
        result = web.run(page, "Do it", model="scripted", base_url=model.url, max_seconds=30)
    assert (result.status, web.browser.read().texts()[1]) == ("done", "ann")
    assert (result.steps.explored, web.replay(page, "Do it")) == (1, "ann")
