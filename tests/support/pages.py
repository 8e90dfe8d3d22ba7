"""Invented pages of one app, each a column of buttons."""

from dejatap.screen import Screen

APP = "com.example.shop"


def page(name, *labels, dialog=False):
    left, top, right, bottom = (140, 700, 940, 1700) if dialog else (0, 0, 1080, 2400)
    buttons = "".join(
        f'<node class="android.widget.Button" package="{APP}" resource-id="{APP}:id/{name}_{n}" '
        f'text="{label}" clickable="true" enabled="true" '
        f'bounds="[{left + 40},{top + 200 * n}][{right - 40},{top + 200 * n + 150}]"/>'
        for n, label in enumerate(labels, 1)
    )
    return Screen.parse(
        f'<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="{APP}" '
        f'resource-id="{APP}:id/{name}" enabled="true" bounds="[{left},{top}][{right},{bottom}]">'
        f"{buttons}</node></hierarchy>"
    )
