"""A scripted model that answers dejatap's prompts. It tests and times the machinery, no more.

    Scripted(open_app("好物"), tap("搜索"), [type_("帐篷"), press("enter")], shows="筛选")

A move is an action, a batch of them, a whole reply, or a function from the request to any of
those. A target is a regular expression for a line of the screen's text. After its last move the
script says that it is done, and as Reviewer it agrees when the screen matches `shows`.
With `brisk`, it gives its first move with the plan and says which move is its last.
"""

import re

PURPOSES = {
    "You plan": "plan",
    "You operate": "decide",
    "You review": "review",
    "An agent failed": "reflect",
    "A phone agent has": "confirm",
    "A phone agent finished": "write",
    "A tester's sentence": "write",
    "Say what one control": "settle",
    "Pick the one": "choose",
    "Write the text": "compose",
    "Answer the question": "read",
}


def purpose_of(request):
    return next(name for start, name in PURPOSES.items() if request.system.startswith(start))


def screen_of(request):
    return re.split(r"^Screen(?: now)?:\s", request.user, flags=re.M)[-1]


def number_of(pattern, request):
    for number, line in re.findall(r"^ ?\[(\d+)\] (.*)$", screen_of(request), re.M):
        if re.search(pattern, line):
            return int(number)
    return None


def open_app(app):
    return {"do": "open_app", "app": app}


def tap(on, **more):
    return {"do": "tap", "on": on, **more}


def type_(text, into="^field", **more):
    return {"do": "type", "on": into, "text": text, **more}


def press(key):
    return {"do": "press", "key": key}


def done(answer=None):
    return {"do": "done", "answer": answer}


class Scripted:
    """Give it to an `Endpoint`. A keyword named for a purpose replaces the reply to it."""

    def __init__(self, *moves, shows="", values=None, goal=None, brisk=False, **replies):
        self.brisk = brisk
        self.moves = list(moves)
        self.shows = shows
        self.values = values or {}
        self.goal = goal or {}
        self.replies = replies
        self.asked = []

    def __call__(self, request):
        purpose = purpose_of(request)
        self.asked.append(purpose)
        reply = self.replies.get(purpose) or getattr(self, f"_{purpose}")
        reply = reply(request) if callable(reply) else reply
        if self.brisk and purpose == "plan":
            return reply | self.decision(self._decide(request), request) | self._last()
        if purpose != "decide":
            return reply
        reply = self.decision(reply, request)
        return reply | self._last() if self.brisk else reply

    def _last(self):
        return {} if self.moves else {"last": True}

    def _plan(self, request):
        task = re.search(r"^Task: (.*)$", request.user, re.M)[1]
        return {"values": self.values, "goals": [{"text": task, **self.goal}]}

    def _decide(self, request):
        move = self.moves.pop(0) if self.moves else done()
        return move(request) if callable(move) else move

    @staticmethod
    def decision(move, request):
        if not isinstance(move, dict | list):
            return move
        whole = isinstance(move, dict) and "do" not in move
        reply = {"verdict": "success", **(move if whole else {"actions": move})}
        if isinstance(reply.get("actions"), dict):
            reply["actions"] = [reply["actions"]]
        try:
            reply["actions"] = [_aimed(each, request) for each in reply.get("actions", ())]
            reply["candidates"] = [
                {**each, "action": _aimed(each["action"], request)}
                for each in reply.get("candidates", ())
            ]
        except LookupError as missing:
            return {"actions": [{"do": "fail", "text": f"The script cannot find {missing}."}]}
        return reply

    def _review(self, request):
        found = self.shows and re.search(self.shows, screen_of(request))
        if not found:
            return {"status": "not_done", "reasons": f"The screen does not show {self.shows}."}
        return {"status": "done", "quotes": [found[0]]}

    def _reflect(self, request):
        return {"wrong": "It failed.", "cause": "Unknown.", "instead": "Try again."}

    def _write(self, request):
        return {"about": "The script writes no program."}

    def _settle(self, request):
        return {"does": "changes"}

    def _confirm(self, request):
        return {"fits": False}


def _aimed(action, request):
    action = dict(action)
    if pattern := action.pop("on", None):
        if (number := number_of(pattern, request)) is None:
            raise LookupError(pattern)
        action["element"] = number
    return action
