"""Turning pages in search of something: a pager's, one after another, or those of a bar of tabs."""

import zlib

from dejatap.actions.call import Call, Target
from dejatap.guard import commit_of
from dejatap.language.finder import words
from dejatap.screen import Ambiguous, Element, Found, Locator, Missing, Screen, fold
from dejatap.skills.replay.cursor import Act, Cursor, Misfit, Search
from dejatap.skills.steps import Step

# As many as the scrolls that a search may take each way.
MOST_PAGES = 20


def turn(step: Step, cursor: Cursor, screen: Screen, looked: bool = True) -> Act | None:
    """The tap that shows a page not seen yet. `looked`: this one was looked through to its end."""
    search, tabs = cursor.search, cursor.search.tabs
    if isinstance(step.pages, Locator):
        bar = _tabs(step.pages, screen)
        tabs += tuple(tab.label for tab in bar if looked and is_selected(tab))
        control = next((t for t in bar if not is_selected(t) and t.label not in tabs), None)
    else:
        control = _onward(screen)
    if control is None or len(search.pages) >= MOST_PAGES or not screen.tap_point(control):
        return None
    call = Call(action="tap", target=Target.of(screen, control))
    if commit_of(call, screen, control):
        return None
    passed = search.passed + len(search.rows)
    turned = Search(pages=(*search.pages, _mark(screen)), tabs=tabs, passed=passed)
    then = cursor.but(left=screen.digest, search=turned)
    return Act(call, cursor.origin, then, changes=True, at_rest=True)


def not_come(cursor: Cursor, screen: Screen) -> Misfit | None:
    """A pager may show its new number before it shows the page."""
    search = cursor.search
    stale = search.pages and not search.mark and search.pages[-1] == _mark(screen)
    return Misfit("the next page has not come") if stale else None


def just_so(locator: Locator, found: Found | Ambiguous | Missing) -> Found | Ambiguous | Missing:
    """Without what only nearly says the value, since the very thing may be on a later page."""
    named = locator.value and locator.value in (locator.text, locator.desc)
    if isinstance(found, Missing) or not named:
        return found
    exact = tuple(
        element
        for element in ((found.element,) if isinstance(found, Found) else found.elements)
        if element.role == (locator.role or element.role)
        and any(part.words == locator.value for part in element.walk())
    )
    return Found(exact[0]) if len(exact) == 1 else Ambiguous(exact) if exact else Missing()


def _onward(screen: Screen) -> Element | None:
    """What leads to a pager's next page."""
    controls = _controls(screen, "next_page")
    if len(controls) != 1 and (current := _current(screen)):
        controls = [e for e in _beside(current, screen) if e.label == str(int(current.label) + 1)]
    return controls[0] if len(controls) == 1 else None


def page_number(screen: Screen) -> int | None:
    current = _current(screen)
    return int(current.label) if current else None


def is_numbered(screen: Screen) -> bool:
    """Whether it has a pager beyond doubt: a lone "Next" may be a form's, a lone number a size."""
    return page_number(screen) is not None and bool(_controls(screen, "next_page"))


def is_counted(cursor: Cursor, screen: Screen) -> bool:
    """Whether the replay itself has turned every page before this one."""
    turned = len(cursor.search.pages)
    if number := page_number(screen):
        return number == turned + 1
    return not cursor.helped if turned else not _controls(screen, "previous_page")


def is_pager(element: Element, screen: Screen) -> bool:
    """Whether it is one of a pager's arrows or numbers."""
    if element in (*_controls(screen, "next_page"), *_controls(screen, "previous_page")):
        return True
    current = _current(screen)
    return bool(current and element.label.isdecimal() and element in _beside(current, screen))


def bar_of(tab: Element, screen: Screen) -> list[Element]:
    """It and its like beside it, if just one of them is selected."""
    bar = [e for e in _beside(tab, screen) if e.cls == tab.cls and e.label]
    return bar if len(bar) > 1 and sum(map(is_selected, bar)) == 1 else []


def is_selected(tab: Element) -> bool:
    return any(part.selected for part in tab.walk())


def _tabs(locator: Locator, screen: Screen) -> list[Element]:
    """The named one first: it is where the target was last time."""
    named = screen.find(locator)
    return sorted(bar_of(named, screen), key=lambda tab: tab is not named) if named else []


def _beside(element: Element, screen: Screen) -> list[Element]:
    return [e for e in screen.elements if e.parent is element.parent and e.tappable and e.enabled]


def _controls(screen: Screen, kind: str) -> list[Element]:
    return [e for e in screen.elements if e.tappable and e.enabled and fold(e.words) in words(kind)]


def _current(screen: Screen) -> Element | None:
    numbers = [e for e in screen.elements if e.selected and e.words.isdecimal()]
    return numbers[0] if len(numbers) == 1 else None


def _mark(screen: Screen) -> str:
    """What the page says, apart from its pager."""
    arrows = (*words("next_page"), *words("previous_page"))
    said = [text for text in screen.texts() if not text.isdecimal() and fold(text) not in arrows]
    return f"{zlib.crc32(ascii(said).encode()):x}"
