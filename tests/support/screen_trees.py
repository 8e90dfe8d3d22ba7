"""Small made-up dumps for the tests of `dejatap.screen`."""

from xml.sax.saxutils import quoteattr

from dejatap.screen import Screen

FLAGS = {True: "true", False: "false"}
FULL = (0, 0, 1080, 2400)


def node(cls, box, *children, text="", id="", desc="", package="com.shop", **flags):
    extra = "".join(
        f" {name.replace('_', '-')}={quoteattr(FLAGS.get(value, value))}"
        for name, value in flags.items()
    )
    return (
        f'<node class="android.widget.{cls}" package="{package}" text={quoteattr(text)} '
        f'resource-id="{id and f"{package}:id/{id}"}" content-desc={quoteattr(desc)}{extra} '
        'bounds="[{},{}][{},{}]">'.format(*box)
        + "".join(children)
        + "</node>"
    )


def label(text, box, **more):
    return node("TextView", box, text=text, **more)


def button(text, box, **more):
    return node("Button", box, text=text, clickable=True, **more)


def dump(*windows):
    return f'<hierarchy rotation="0">{"".join(windows)}</hierarchy>'


def page(*children, over=(), package="com.shop"):
    return Screen.parse(dump(node("FrameLayout", FULL, *children, package=package), *over))


def dish(name, top, price="¥20", action="+"):
    return node(
        "LinearLayout",
        (0, top, 1080, top + 200),
        label(name, (40, top + 20, 700, top + 90), id="name"),
        label(price, (40, top + 110, 300, top + 180), id="price"),
        button(action, (900, top + 50, 1040, top + 150), id="add"),
        id="item",
        clickable=True,
    )


def menu(*names, top=300, title="Menu", over=(), **more):
    rows = [dish(name, top + 200 * n, f"¥{len(name)}", **more) for n, name in enumerate(names)]
    return page(
        label(title, (40, 120, 600, 220), id="heading"),
        node("RecyclerView", (0, 240, 1080, 2200), *rows, id="list", scrollable=True),
        button("Checkout", (0, 2200, 1080, 2400), id="checkout"),
        over=over,
    )


def status_bar(time):
    package = "com.android.systemui"
    clock = label(time, (20, 10, 200, 70), package=package)
    return node("FrameLayout", (0, 0, 1080, 80), clock, package=package)


def keyboard():
    package = "com.google.android.inputmethod.latin"
    key = button("q", (0, 1600, 100, 1750), package=package)
    return node("FrameLayout", (0, 1500, 1080, 2400), key, package=package)


def alert(message):
    return node(
        "FrameLayout",
        (100, 900, 980, 1500),
        label(message, (140, 950, 900, 1050)),
        button("OK", (700, 1350, 940, 1470), id="button1"),
    )
