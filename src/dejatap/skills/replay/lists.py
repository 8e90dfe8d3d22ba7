"""The steps that look through a list: seeking a target, choosing a row, taking rows in turn."""

import zlib

from pydantic import JsonValue

from dejatap.actions.call import Call, Target
from dejatap.actions.scrolling import OPPOSITE, Direction
from dejatap.screen import Element, Row, Screen, fold
from dejatap.skills.replay import paging
from dejatap.skills.replay.cursor import Act, Cursor, Judge, Misfit, Search
from dejatap.skills.replay.seeing import items_of
from dejatap.skills.skill import Skill
from dejatap.skills.steps import Choose, ForEach, Step

# A feed never ends. Each way, this is about a hundred rows.
MOST_SCROLLS = 20
# About forty rows: what one small model call can weigh.
MOST_GATHERING = 6
MOST_ROUNDS = 200
LONGEST_OPTION = 200


def list_of(step: Step, screen: Screen) -> Element | None:
    return (screen.find(step.within) if step.within else None) or screen.scroller()


def look_on(step: Step, cursor: Cursor, screen: Screen) -> Act | None:
    """The next scroll in search of the step's target, or else the next page."""
    scroller = list_of(step, screen)
    if step.pages is None:
        return seek(scroller, step.seek or "down", cursor, screen)
    if step.pages == "next":
        # A search ends at the side that it tried last, and a pager is at the foot.
        return seek(scroller, "up", cursor, screen) or paging.turn(step, cursor, screen)
    named = screen.find(step.pages) if scroller and not cursor.search.begun else None
    if named and not paging.is_selected(named):
        return paging.turn(step, cursor, screen, looked=False)
    return seek(scroller, "down", cursor, screen) or paging.turn(step, cursor, screen)


def seek(scroller: Element | None, way: Direction, cursor: Cursor, screen: Screen) -> Act | None:
    """One more scroll: that way until the list stops, then the other way. None after both."""
    search = cursor.search
    if not search.turned:
        if act := scroll_on(scroller, way, cursor, screen, MOST_SCROLLS):
            return act
        # The way back is longer by the way come.
        cursor = cursor.but(search=search.but(turned=True, mark="", scrolls=-search.scrolls))
    return scroll_on(scroller, OPPOSITE[way], cursor, screen, MOST_SCROLLS)


def scroll_on(
    scroller: Element | None, way: Direction, cursor: Cursor, screen: Screen, most: int
) -> Act | None:
    if scroller is None:
        return None
    search = cursor.search
    shown = [(e.words, e.bounds[:2]) for e in screen.elements if e.words and scroller.holds(e)]
    mark = f"{zlib.crc32(ascii(shown).encode()):x}"
    if mark == search.mark or search.scrolls >= most:
        return None
    call = Call(action="scroll", args={"direction": way}, target=Target.of(screen, scroller))
    then = cursor.but(left="", search=search.but(scrolls=search.scrolls + 1, mark=mark))
    # A scroll returns with the list at rest, and at the list's end there is no change to await.
    return Act(call, cursor.origin, then, changes=False)


def choose(
    step: Step, choice: Choose, cursor: Cursor, screen: Screen
) -> Element | Cursor | Act | Judge | Misfit:
    """The element to tap once the row is known and in view; until then, the way there."""
    rows, search = _rows(step, screen), cursor.search
    scroller = screen.scroller(rows[0].element) if rows else list_of(step, screen)
    if search.chosen == ():
        return Misfit(f"no row is {choice.question}")
    if search.chosen:
        wanted = set(search.chosen)
        for row in sorted(rows, key=lambda row: len(row.texts)):
            if wanted <= set(row.texts) and (element := _control(row, choice, screen)):
                return element
        return seek(scroller, "up", cursor, screen) or Misfit(f"cannot reach {search.chosen[0]}")
    if search.pages and not search.turned:
        # A new page may keep the last one's scroll position, and rows count from its top.
        top = cursor.but(search=search.but(turned=True, mark="", scrolls=0))
        return scroll_on(scroller, "up", cursor, screen, MOST_SCROLLS) or top
    if step.pages and not paging.is_counted(cursor, screen):
        return Misfit("the rows of the pages before this one were not counted")
    # A list's last page may hold too few rows to be known for one.
    if not (rows or search.rows):
        return Misfit("there is no list to choose from")
    seen = gathered(search.rows, rows)
    cursor = cursor.but(search=search.but(rows=seen))
    if choice.nth:
        if not choice.nth.isdecimal() or not int(choice.nth):
            return Misfit(f"{choice.nth} is no place in a list")
        if len(seen) >= (place := int(choice.nth) - search.passed):
            return _chosen(cursor, choice, seen[place - 1])
        more = scroll_on(scroller, "down", cursor, screen, MOST_SCROLLS)
        more = more or (paging.turn(step, cursor, screen) if step.pages else None)
        return more or Misfit(f"the list has no row {choice.nth}")
    return _ask(choice, scroller, cursor, screen)


def next_round(
    skill: Skill, step: Step, loop: ForEach, cursor: Cursor, screen: Screen
) -> Cursor | Act | Misfit:
    if loop.count and not loop.count.isdecimal():
        return Misfit(f"{loop.count} is no number of rows")
    if loop.count and cursor.rounds >= int(loop.count):
        return cursor.advanced(skill)
    if not loop.count and cursor.rounds >= MOST_ROUNDS:
        return Misfit(f"the list goes on after {MOST_ROUNDS} rows")
    rows = _rows(step, screen)
    done = {fold(title) for title in (*cursor.skip_rows, *cursor.handled)}
    for row in rows:
        if fold(row.title) not in done and not _is_cut(row, rows, screen):
            return cursor.knowing(loop.name, row.title).but(
                inner=0,
                rounds=cursor.rounds + 1,
                handled=(*cursor.handled, row.title),
                search=Search(),
            )
    scroller = screen.scroller(rows[0].element) if rows else None
    if more := scroll_on(scroller, "down", cursor, screen, MOST_SCROLLS):
        return more
    if loop.count or not (rows or cursor.rounds):
        return Misfit(f"the list ran out after {cursor.rounds} rows")
    return cursor.advanced(skill)


def _ask(
    choice: Choose, scroller: Element | None, cursor: Cursor, screen: Screen
) -> Act | Judge | Misfit:
    skipped = {fold(title) for title in cursor.skip_rows}
    offered = [texts for texts in cursor.search.rows if fold(texts[0]) not in skipped]
    # Rows that earlier rounds handled do not use up the distance.
    most = MOST_GATHERING + (len(cursor.search.rows) - len(offered)) // 2
    if more := scroll_on(scroller, "down", cursor, screen, most):
        return more
    if not offered:
        return Misfit("every row has been handled")

    def answered(index: JsonValue) -> Cursor:
        if isinstance(index, int) and not isinstance(index, bool) and 0 <= index < len(offered):
            return _chosen(cursor, choice, offered[index])
        return cursor.but(search=Search(chosen=()))

    options = [" | ".join(texts)[:LONGEST_OPTION] for texts in offered]
    return Judge("choose", choice.question, options, answered, offered)


def _chosen(cursor: Cursor, choice: Choose, texts: tuple[str, ...]) -> Cursor:
    # Its age and its likes may change before it is reached, so as few texts as tell it apart count.
    few = (texts[:1], (texts[0], max(texts, key=len)))
    rows = cursor.search.rows
    chosen = next((some for some in few if sum(set(some) <= set(r) for r in rows) == 1), texts)
    return cursor.knowing(choice.name, texts[0]).but(
        search=Search(chosen=chosen), handled=(*cursor.handled, texts[0])
    )


def _rows(step: Step, screen: Screen) -> list[Row]:
    if step.within is None:
        return items_of(screen)
    around = screen.find(step.within)
    if around is None:
        return []
    # A bar of tabs is no list to the screen, yet a step that names it means its tabs.
    own = [row for part in around.children if (row := screen.row_of(part)) and row.element is part]
    return items_of(screen, own[0].element if own else around)


def gathered(seen: tuple[tuple[str, ...], ...], rows: list[Row]) -> tuple[tuple[str, ...], ...]:
    """A row that an edge cut off on one screen is the same row as the whole one on the next."""
    known = list(seen)
    for row in rows:
        texts = tuple(dict.fromkeys((row.title, *row.texts)))
        if any(set(texts) <= set(old) for old in seen):
            continue
        if seen and set(known[len(seen) - 1]) < set(texts):
            known[len(seen) - 1] = texts
        else:
            known.append(texts)
    return tuple(known)


def _control(row: Row, choice: Choose, screen: Screen) -> Element | None:
    if choice.tap:
        return screen.find(choice.tap, within=row.element)
    # On the web, often only a row's title is its link.
    links = (e for e in row.element.walk() if e.tappable and e.words == row.title)
    return row.element if row.element.tappable else next(links, row.element)


def _is_cut(row: Row, rows: list[Row], screen: Screen) -> bool:
    """A row half out of view may have lost its title, and would pass for a new one."""
    scroller = screen.scroller(row.element)
    if scroller is None or len(row.texts) >= max(len(other.texts) for other in rows):
        return False
    bounds, edge = row.element.bounds, scroller.bounds
    short = bounds.height < min(
        (other.element.bounds.height for other in rows[1:-1]), default=bounds.height
    )
    return short and (bounds.top <= edge.top or bounds.bottom >= edge.bottom)
