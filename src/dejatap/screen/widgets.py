"""Android's class names: what each says of an element, and the one that a node is stored under."""

from dataclasses import dataclass
from functools import lru_cache

_ROLES = (
    ("field", ("EditText", "AutoCompleteTextView", "SearchAutoComplete")),
    ("switch", ("Switch", "SwitchCompat", "SwitchMaterial", "SwitchButton", "ToggleButton")),
    ("checkbox", ("CheckBox",)),
    ("radio", ("RadioButton",)),
    ("tab", ("$Tab", "TabView")),
    ("slider", ("SeekBar", "RatingBar", "Slider")),
    ("progress", ("ProgressBar", "ProgressIndicator")),
    ("web", ("WebView",)),
    ("list", ("RecyclerView", "ListView", "GridView", "ScrollView", "ViewPager")),
    ("button", ("Button", "Spinner")),
    ("image", ("ImageView", "Image")),
)
# Stored screens hold these names and skills hold their hashes, so none may ever change.
STORED_AS = {
    "group": "android.view.View",
    "text": "android.widget.TextView",
    "image": "android.widget.Image",
    "button": "android.widget.Button",
    "field": "android.widget.EditText",
    "select": "android.widget.Spinner",
    "checkbox": "android.widget.CheckBox",
    "radio": "android.widget.RadioButton",
    "switch": "android.widget.Switch",
    "slider": "android.widget.SeekBar",
    "tab": "android.widget.TabView",
    "progress": "android.widget.ProgressBar",
    "list": "android.widget.ListView",
    "scroller": "android.widget.ScrollView",
    "dialog": "android.app.Dialog",
    "page": "android.webkit.WebView",
    "canvas": "android.view.SurfaceView",
    "keyboard": "android.widget.FrameLayout",
}
KEYBOARD_APP = "android.inputmethod"


@dataclass(frozen=True)
class Widget:
    role: str
    """Empty for a plain view, whose state and content decide."""
    repeats: bool
    """Its children are items of data."""
    passes_taps: bool
    """It takes a tap itself and passes it to the item under it."""
    scrolls_layout: bool
    """It scrolls one layout, whose parts are no items."""
    pager: bool
    sideways: bool
    canvas: bool
    """It may draw what the tree does not hold."""
    has_drawer: bool
    dialog: bool
    wheel: bool
    select: bool


@lru_cache(maxsize=1024)
def widget_of(cls: str) -> Widget:
    return Widget(
        role=next((role for role, endings in _ROLES if cls.endswith(endings)), ""),
        repeats=cls.endswith(("RecyclerView", "ListView", "GridView")),
        passes_taps=cls.endswith(("ListView", "GridView")),
        scrolls_layout="ScrollView" in cls,
        pager="Pager" in cls,
        sideways="Pager" in cls or "Horizontal" in cls,
        canvas=cls.endswith(("WebView", "SurfaceView", "TextureView", "FlutterView")),
        has_drawer=cls.endswith("DrawerLayout"),
        dialog=cls.endswith(".Dialog"),
        wheel=cls.endswith("NumberPicker"),
        select=cls.endswith("Spinner"),
    )
