"""Android's key codes."""

import string

CODES = {
    "HOME": 3,
    "BACK": 4,
    "CALL": 5,
    "ENDCALL": 6,
    "DPAD_UP": 19,
    "DPAD_DOWN": 20,
    "DPAD_LEFT": 21,
    "DPAD_RIGHT": 22,
    "DPAD_CENTER": 23,
    "VOLUME_UP": 24,
    "VOLUME_DOWN": 25,
    "POWER": 26,
    "CAMERA": 27,
    "CLEAR": 28,
    "COMMA": 55,
    "PERIOD": 56,
    "SHIFT_LEFT": 59,
    "TAB": 61,
    "SPACE": 62,
    "ENTER": 66,
    "DEL": 67,
    "MINUS": 69,
    "AT": 77,
    "MENU": 82,
    "NOTIFICATION": 83,
    "SEARCH": 84,
    "MEDIA_PLAY_PAUSE": 85,
    "PAGE_UP": 92,
    "PAGE_DOWN": 93,
    "ESCAPE": 111,
    "FORWARD_DEL": 112,
    "CTRL_LEFT": 113,
    "CTRL_RIGHT": 114,
    "MOVE_HOME": 122,
    "MOVE_END": 123,
    "NUMPAD_ENTER": 160,
    "VOLUME_MUTE": 164,
    "APP_SWITCH": 187,
    "SLEEP": 223,
    "WAKEUP": 224,
    "CUT": 277,
    "COPY": 278,
    "PASTE": 279,
} | {letter: 29 + n for n, letter in enumerate(string.ascii_uppercase)}

CHARACTERS = (
    {7 + digit: str(digit) for digit in range(10)}
    | {29 + n: letter for n, letter in enumerate(string.ascii_lowercase)}
    | {55: ",", 56: ".", 62: " ", 69: "-", 77: "@"}
)


def code_of(name: str) -> int:
    """The code for `4`, `BACK` or `KEYCODE_BACK`. An unknown name is 0, as on a phone."""
    if name.isdecimal():
        return int(name)
    name = name.removeprefix("KEYCODE_")
    return 7 + int(name) if name.isdecimal() else CODES.get(name, 0)
