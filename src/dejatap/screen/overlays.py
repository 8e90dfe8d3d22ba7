"""Drawers, sheets and pages that an app draws over its own content, inside one window.

Hiding a control that can be tapped is worse than showing one that cannot, so it takes proof.
"""

from dejatap.screen.element import Element

# A window without the system bars still has 90% of the display.
FULL_SHARE = 0.85
# A dialog or sheet leaves some of the page in view above it; a page starts near the top.
_PAGE_STARTS = 0.15


def uncovered(window: Element, visible: list[Element]) -> tuple[Element | None, list[Element]]:
    """The overlay on top, if it is not a whole page, and what is left in sight."""
    full = FULL_SHARE * window.bounds.area
    for element in reversed(visible):
        if element.parent is None or not window.holds(element):
            continue
        if element.parent.widget.has_drawer and _is_drawer(element, element.parent):
            under = [other for other in element.parent.children if other is not element]
            panel, is_page = element, False
        elif element.clickable and element.bounds.area >= full and element.tappable:
            if (found := _panel_on(element)) is None:
                continue
            panel, is_page = found, _is_page(found, element)
            under = _branches_under(element, is_page and panel is element)
            under += _outdone_by(panel, element) if is_page else []
        else:
            continue
        hidden = {inner for branch in under for inner in branch.walk()}
        if any(inner.words for inner in hidden):
            return None if is_page else panel, [e for e in visible if e not in hidden]
    # A web page marks its dialog, and itself leaves out what the dialog blocks.
    return next((e for e in visible if e.widget.dialog and e.label), None), visible


def _is_drawer(element: Element, layout: Element) -> bool:
    widest = max(child.bounds.width for child in layout.children)
    narrow = 0.4 * layout.bounds.width < element.bounds.width < layout.bounds.width
    return narrow and widest > element.bounds.width and bool(element.label)


def _panel_on(scrim: Element) -> Element | None:
    """A layer that takes every tap hides the page only if it brings controls of its own."""
    assert scrim.parent is not None
    later = [other for other in scrim.parent.children if other.order > scrim.order]
    # Layers in the same place are listed from the bottom up, so the last of them is on top.
    later.sort(key=lambda other: -other.order if other.bounds == scrim.bounds else other.order)
    for panel in [scrim] if scrim.children else later:
        inside = [e for e in panel.walk() if e.displayed and e.bounds.area and e is not scrim]
        if any(e.tappable for e in inside) and any(e.words for e in inside):
            return panel
    return None


def _is_page(panel: Element, scrim: Element) -> bool:
    content = (e for e in panel.walk() if e.words and e.bounds.area and e is not scrim)
    top = min(e.bounds.top for e in content)
    return top - scrim.bounds.top < _PAGE_STARTS * scrim.bounds.height


def _outdone_by(page: Element, scrim: Element) -> list[Element]:
    """Of the pages beside a scrim only one can be in sight: the one that lies on it."""
    beside = scrim.parent.children if scrim.parent and page is not scrim else ()
    large = (other for other in beside if other.bounds.area >= scrim.bounds.area / 2)
    return [other for other in large if other not in (page, scrim)]


def _branches_under(scrim: Element, is_page: bool) -> list[Element]:
    """A page's own toolbar may lie over it, so a page hides only what is as large as a page."""
    least = scrim.bounds.area / 2 if is_page else 1
    return [
        low
        for high in (scrim, *scrim.ancestors())
        if high.parent is not None
        for low in high.parent.children
        if low.bounds.area >= least
        and scrim.bounds.contains(*low.bounds.centre)
        and _is_under(low, high)
    ]


def _is_under(low: Element, high: Element) -> bool:
    if low.drawing_order and high.drawing_order:
        return low.drawing_order < high.drawing_order
    # Android lists siblings from the top down, and by depth only where that leaves a tie.
    return low.order < high.order and low.bounds.top >= high.bounds.top
