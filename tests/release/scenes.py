"""What the frozen runs were given, for the script that made them and the tests that go on."""

from tests.support.scripted import Scripted, done, open_app, screen_of, tap

ORDERS = "去好物看订单"
SEND = "在圈子里给张三发私信：{text}"
ROWS = "text\nrowA\nrowB\nrowC\n"
EVERY_STEP = """\
format: 1
name: every-step
app: com.example.notes
says: ["Try every step with {title}"]
slots:
  title: {}
steps:
- close_app: com.example.notes
- open_app: com.android.settings
- scroll: down
- swipe: {x1: 500, y1: 300, x2: 500, y2: 800}
- tap: {text: Network}
- set_on: {text: Wi-Fi}
- set_off: {text: Bluetooth}
  optional: true
- press: back
- scroll_to: About phone
- tap: {text: About phone}
- read: {question: "What is the build number?", as: build}
- open_app: com.example.notes
- for_each:
    count: "2"
    steps:
    - tap: {text: "{row}"}
    - press: back
- choose: {nth: "1"}
- press: back
- long_press: {text: Nothing says this}
  optional: true
- tap: {text: New note}
- compose: {question: "A line about {title}", as: line}
- call: {action: shout, args: {text: "{line}"}, as: loud}
- type: {text: "{title}", into: {id: title_input}}
- type: {text: "{loud} {build}", into: {id: body}}
- hide_keyboard
- wait
- tap: {text: Save}
done_when:
- shows: "{title}"
- app: com.example.notes
- lacks: Save
---
format: 1
name: by-point
says: ["Tap a point and give the PIN"]
steps:
- tap_at: {x: 500, y: 500}
- enter_pin: "{secret:PIN}"
done_when:
- shows: Paid
---
format: 1
name: two-goals
says: ["Find {query} and get online"]
slots:
  query: {}
steps:
- do: "去好物找找{query}"
- do: I need Wi-Fi on
"""


def finding_orders(**replies):
    """A model that finds the shop's orders from wherever the phone is."""

    def decide(request):
        screen = screen_of(request)
        if "还没有订单" in screen:
            return done()
        way = next((text for text in ("我的订单", '"我的"') if text in screen), None)
        return tap(way) if way else open_app("好物")

    return Scripted(**{"decide": decide, "shows": "还没有订单", **replies})
