"""Where the tree leaves doubt, so that the picture must join it."""

from dejatap.screen.bounds import Bounds
from dejatap.screen.element import Element
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.meaning import telling_words
from dejatap.screen.screen import Screen

# An empty frame over this share of the display is content that the tree does not hold.
_FRAME_SHARE = 0.3
# Where this share of a screen's text views say nothing, the app withholds its words.
_SILENT_SHARE = 0.8


@once_a_screen
def unread(screen: Screen) -> tuple[Bounds, ...]:
    """The areas that may show words which the tree does not hold."""
    display = Bounds(0, 0, *screen.size)
    own = [e for e in screen.elements if e.origin == "tree"]
    views = [e for e in own if e.cls.endswith("TextView")]
    silent = sum(not e.words for e in views)
    if not any(e.words or e.hint for e in own) or silent > max(2, _SILENT_SHARE * len(views)):
        return (display,)
    frames = [
        e.bounds.clip(display)
        for e in own
        if not (e.children or e.words or e.tappable or e.scrollable or e.role in ("image", "list"))
        and e.bounds.clip(display).area > _FRAME_SHARE * display.area
        # A backdrop has the page's words on top of it; a canvas may have a few there too.
        and (e.widget.canvas or not any(o.words and e.bounds.overlaps(o.bounds) for o in own))
    ]
    return tuple(frames) or ((display,) if screen.blind else ())


@once_a_screen
def doubted(screen: Screen) -> tuple[Bounds, ...]:
    """Where something that a step may need is told only by the picture."""
    return *unread(screen), *(e.bounds for e in screen.elements if _is_mute(e))


def leaves_doubt(screen: Screen) -> bool:
    return bool(doubted(screen))


def _is_mute(element: Element) -> bool:
    if element.role == "slider" or element.origin == "ocr":
        return True
    if element.role in ("switch", "checkbox", "radio"):
        return not element.tells_state
    if not element.tappable or element.editable or element.label:
        return False
    return not any(inner.checkable or telling_words(inner.id) for inner in element.walk())
