"""What `benchmarks.fuzz` feeds, and the inputs that it starts from.

A target's `read` says whether the input was accepted, and lets out whatever is not documented.
Each imports its own parser, so that only that one is instrumented.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    read: Callable[[bytes], bool]
    seeds: list[bytes]


DUMP = """<?xml version='1.0' encoding='UTF-8'?><hierarchy rotation="0" width="1080" height="2400">
<node package="app" class="android.widget.FrameLayout" bounds="[0,0][1080,2400]">
<node class="android.widget.EditText" hint="搜索" focused="true" bounds="[0,100][800,200]"/>
<node class="android.widget.ListView" scrollable="true" bounds="[0,200][1080,2000]">
<node clickable="true" bounds="[0,200][1080,400]">
<node text="帐篷 ¥12.50" bounds="[0,200][800,400]"/>
<node class="android.widget.Switch" checkable="true" bounds="[900,250][1000,350]"/></node>
<node clickable="true" bounds="[0,400][1080,600]">
<node text="a &amp; b" bounds="[0,400][800,600]"/>
<node content-desc="Delete" clickable="true" bounds="[900,450][1000,550]"/></node></node>
<node resource-id="app:id/next" text="Next" clickable="true" bounds="[400,2100][700,2220]"/>
</node></hierarchy>"""
LAYERS = """<hierarchy rotation="1">
<android.webkit.WebView package="app" bounds="[0,0][2400,1080]"/>
<node package="app" drawing-order="2" bounds="[600,200][1800,800]">
<node resource-id="android:id/message" text="网络错误&#10;&#55357;&#56832;"
 bounds="[600,200][1800,400]"/>
<node class="android.widget.Button" text="取消" enabled="false" bounds="[600,600][900,800]"/>
<node password="true" editable="true" selected="true" text="••" bounds="[900,600][1800,800]"/>
</node><node package="com.android.inputmethod.latin" bounds="[0,700][2400,1080]"/>
<node package="com.android.systemui" visible-to-user="false" bounds="[0,0][2400,60]"/>
</hierarchy>"""

REPLIES = [
    '<think>{"tap": 2}</think>```json\n{"verdict": "success", "notes": ["a"], "progress": 0.5,'
    ' "actions": [{"do": "tap", "element": 2, "commit": "pay", "choose": "cheap"},'
    ' {"do": "type", "element": 1, "text": "帐篷", "append": true}, {"do": "back"}]}\n```',
    '{"actions": [{"do": "tap_at", "x": 500, "y": 900}, {"do": "scroll", "direction": "down"},'
    ' {"do": "swipe", "x1": 1, "y1": 2, "x2": 300, "y2": 400}, {"do": "open_app", "app": "a"}]}',
    '{"actions": [{"do": "look", "x1": 0, "y1": 0, "x2": 500, "y2": 500}]}',
    "<|begin_of_box|>{action: {'do': 'done', 'answer': {'price': 1.5}},}<|end_of_box|>",
    '{"candidates": [{"action": {"do": "press", "key": "home"}, "relevance": 1, "risk": 0},'
    ' {"action": {"do": "ask", "text": "Which?"}, "cost": 0.2}]}',
    '{"goals": [{"text": "a", "commit": "send", "question": false}], "values": {"n": 2}}',
    '{"status": "done", "quotes": ["Next"], "crop": [0, 0, 9, 9], "probe": [{"do": "wait"}]}',
    '{"fits": true, "slots": {"a": 1}, "option": 2, "found": true, "instead": "b"}',
    *(
        f'Thought: a\nAction: b\n<tool_call>\n{{"name": "mobile_use", "arguments": {{{call}}}}}'
        for call in (
            '"action": "click", "coordinate": [500, 900]',
            '"action": "swipe", "coordinate": [500, 700], "coordinate2": [500, 200]',
            '"action": "answer", "text": "a"',
            '"action": "system_button", "button": "Back"',
            '"action": "terminate", "status": "failure"',
        )
    ),
    '<think>a</think><answer>do(action="Tap", element=[500,900], message="支付")</answer>',
    'do(action="Swipe", start=[500,700], end=[500,200])',
    'do(action="Type", text="他说"好"\n了")',
    'do(action="Launch", app="好物")',
    'do(action="Note", message="a")',
    'finish(message="Take_over")',
]

SKILLS = [
    """format: 1
name: a
app: com.example.shop
says: ["在好物搜索{query}", "{n} on {day}"]
slots:
  query: {examples: [双肩包]}
  n: {type: number, unit: 斤}
  day: {type: date, format: "%m-%d"}
steps:
  - open_app: com.example.shop
  - {tap: {text: "+", row: "{query}"}, seek: down, within: {id: list}, commit: pay, once: true}
  - type: {text: "{query} {secret:PIN} {{", into: {id: input, role: field}, append: true}
  - {set_on: {desc: Wi-Fi}, optional: true, needs: ["{n}"], effect: page}
done_when:
  - shows: "{query}"
  - is_off: {text: a}
""",
    """format: 1
name: b
says: b
steps:
  - wait
  - press: back
  - tap_at: {x: 1, y: 2}
  - swipe: {x1: 1, y1: 2, x2: 3, y2: 4}
  - choose: {question: a, tap: {id: b}, as: c}
  - for_each: {count: 2, steps: [{long_press: {text: "{row}"}}, {scroll: down}]}
  - call: {action: mine, args: {a: 3, b: [true, "3"]}, as: d}
  - read: {question: "{c}", as: e}
done_when: [{lacks: a}, {gone: {id: b}}, {app: c}]
""",
    "- {format: 1, name: c, says: [c], steps: [{do: d}]}\n---\n# more\n",
]

PANEL = """add device 2: /dev/input/event2
  ABS (0003): ABS_MT_POSITION_X : value 0, min 0, max 4095, fuzz 0
              ABS_MT_POSITION_Y : value 0, min 0, max 4095, fuzz 0
"""
TOUCHES = [
    "ABS_MT_TRACKING_ID 0000002a;ABS_MT_POSITION_X 00000010;ABS_MT_POSITION_Y 00000800;"
    "SYN_REPORT 0;ABS_MT_POSITION_X 00000900;SYN_REPORT 0;ABS_MT_TRACKING_ID ffffffff;SYN_REPORT 0",
    "BTN_TOUCH DOWN;ABS_MT_SLOT 1;ABS_MT_POSITION_X 300;ABS_MT_POSITION_Y fff;SYN_REPORT 0;"
    "BTN_TOUCH UP;SYN_REPORT 0;SYN_DROPPED 0;KEY_BACK UP",
]


def replies():
    """Every reader of a reply, from the text to the decision. Documented: `Unusable`."""
    from dejatap.actions.builtin import BUILTIN
    from dejatap.reasoning import replies as shapes
    from dejatap.reasoning.models import Unusable
    from dejatap.reasoning.models.shapes import read_reply
    from dejatap.reasoning.phone_models import autoglm, qwen
    from dejatap.screen import Screen

    screen = Screen.parse(DUMP)
    shown = shapes.Shown(screen, screen.render(), BUILTIN)
    schema = {"type": "object", "properties": {"price": {"type": "number"}}}
    small = (shapes.ReflectionReply, shapes.ConfirmReply, shapes.ChoiceReply, shapes.AnswerReply)
    readers = [
        lambda text: read_reply(text, shapes.DecisionReply).decision(shown, schema),
        lambda text: read_reply(text, shapes.PlanReply).plan(),
        lambda text: read_reply(text, shapes.ReviewReply).review(shown),
        lambda text: read_reply(text, small[len(text) % len(small)]),
        lambda text: qwen.decision(text, screen),
        lambda text: autoglm.decision(text, screen),
    ]

    def read(data):
        accepted = False
        for reader in readers:
            with suppress(Unusable):
                # Whatever is decided goes into the journal as JSON.
                for call in getattr(reader(data.decode("utf-8", "replace")), "calls", ()):
                    call.model_dump_json()
                accepted = True
        return accepted

    return Target(read, [reply.encode() for reply in REPLIES])


def dumps():
    """Parsing, then rendering, writing and locating. Documented: `InputError`, from parsing."""
    from dejatap.errors import InputError
    from dejatap.screen import Screen, compare

    known = Screen.parse(DUMP)
    locators = [known.locator(element) for element in known.elements]

    def read(data):
        try:
            screen = Screen.parse(data)
        except InputError:
            return False
        screen.render("帐篷", budget=100 + len(data) % 400).text.encode()
        screen.signature, screen.rows(), compare(known, screen)
        assert len(Screen.parse(screen.xml).elements) == len(screen.elements)
        screen.locate(locators[len(data) % len(locators)])
        for element in screen.elements[len(data) % 4 :: 4][:4]:
            locator = screen.locator(element)
            locator.model_dump_json(), screen.locate(locator), known.locate(locator)
            screen.tap_point(element), screen.switch_of(element), screen.at(*element.bounds.centre)
        return True

    return Target(read, [DUMP.encode(), LAYERS.encode(), b'<hierarchy rotation="0" />'])


def skills():
    """Reading, and writing back what was read. Documented: `InputError`, from reading."""
    from dejatap.errors import InputError
    from dejatap.skills.files import dump_skill, parse_skills

    def read(data):
        try:
            found = parse_skills(data.decode("utf-8", "replace"))
        except InputError:
            return False
        for skill in found:
            skill.outline(), skill.model_dump_json()
            assert parse_skills(dump_skill(skill)) == [skill]
        return True

    return Target(read, [skill.encode() for skill in SKILLS])


def touches():
    """From `getevent`'s words to touches on the display. No error is documented."""
    from dejatap.devices.android import getevent
    from dejatap.devices.android.touches import Navigation, interpret

    navigation = Navigation(True, {"back": (100, 2280, 400, 2400)})

    def read(data):
        text = data.decode("utf-8", "replace")
        heard = list(getevent.events(text.split("\n"), getevent.panels(text)))
        for stroke in (each for each in heard if isinstance(each, getevent.Stroke)):
            touch = interpret(stroke, (1080, 2400), len(data) % 4, navigation)
            assert all(0 <= x < 1080 and 0 <= y < 2400 for x, y in (touch.start, touch.end))
        return bool(heard)

    def stream(events):
        return "".join(
            f"[ 10.{number}0] /dev/input/event2: EV_{event[:3]} {event}\n"
            for number, event in enumerate(events.split(";"))
        )

    return Target(read, [(PANEL + stream(events)).encode() for events in TOUCHES])
