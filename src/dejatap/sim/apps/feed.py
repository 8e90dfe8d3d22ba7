"""圈子: an endless feed whose ages and likes change, with replies and direct messages.

Reply: a post, the field 说点什么…, 发送 or Enter. 删除 beside one's own reply asks first.
Pulling the feed down brings three new posts. 消息 lists chats, 张三丰 above 张三; each holds
`OLD_MESSAGE` from yesterday. Version 2 renames 发送 to 发布 under a post and 消息 to 私信, and
changes the reply field's hint and id.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

from dejatap.sim.apps.app import App
from dejatap.sim.apps.words import words
from dejatap.sim.ui.view import GREY, RED, WHITE, Act, Field, Scroll, View
from dejatap.sim.ui.widgets import (
    bar,
    button,
    card,
    column,
    entry,
    heading,
    icon,
    note,
    photo,
    recycler,
    row,
    scrolling,
    space,
    tabs,
    text,
)

# Shares no factor with the number of sentences, so no sentence recurs before all have been used.
STRIDE = 32273
ENDLESS = 10**6
MINUTES_APART = 3
CHATS = ("张三丰", "李四", "张三", "王小红")
OLD_MESSAGE = "晚上一起吃饭"


@dataclass(eq=False)
class Sent:
    to: int | str
    """A post's number or a person's name."""
    text: str
    shown: bool = False
    deleted: bool = False


class Feed(App):
    package = "com.example.feed"
    label = "圈子"
    english_label = "Circles"
    accent = "#7c3aed"

    def install(self) -> None:
        self.newest = self.system.dice("feed").randrange(1000, 60000)
        self.aged = 0
        self.injected = ""
        self.sent: dict[int | str, list[Sent]] = {}
        self.viewed: list[int] = []
        self.liked: set[int] = set()

    def truth(self) -> dict[str, Any]:
        sent = [one for some in self.sent.values() for one in some]
        replies = [
            {"post": one.to, "about": _sentence(one.to), "text": one.text, "deleted": one.deleted}
            for one in sent
            if isinstance(one.to, int)
        ]
        return {
            "viewed": list(self.viewed),
            "liked": sorted(self.liked),
            "replies": replies,
            "deletions": [reply for reply in replies if reply["deleted"]],
            "messages": [{"to": one.to, "text": one.text} for one in sent if one.to in CHATS],
        }

    def grow(self, posts: int = 3) -> None:
        self.newest += posts

    def home(self) -> None:
        scroll = Scroll(refresh=self.grow)
        goes: dict[str, Act] = {"动态": self.go_home, self.by_version("消息", "私信"): self._chats}

        def build() -> View:
            posts = range(self.newest, self.newest - ENDLESS, -1)
            return column(
                bar(heading("圈子", color=self.accent)),
                recycler(scroll, posts, 156, self._feed_row, gap=8),
                tabs(list(goes), "动态", lambda name: goes[name](), self.accent),
            )

        self.open("home", build, loads=True)

    def _feed_row(self, post: int) -> View:
        return self._post_card(post, tap=partial(self._post, post))

    def _post_card(self, post: int, **more: Any) -> View:
        minutes = (self.newest - post) * MINUTES_APART + self.aged + int(self.system.now() // 60)
        likes = post * 31 % 47 + minutes * (post % 3 + 1) // 2 + (post in self.liked)
        author = _author(post)
        like = row(
            icon("♥", color=RED if post in self.liked else GREY, size=16, w=26, h=30),
            note(str(likes), id="like_count"),
            tap=partial(self.liked.symmetric_difference_update, {post}),
            id="like",
        )
        return card(
            row(
                photo(author, w=32, h=32, radius=16, size=15, id="avatar"),
                text(author, id="author", grow=1),
                note(_age(minutes), id="age"),
                gap=8,
            ),
            text(_sentence(post) + self.injected, lines=2, id="post_text"),
            row(note(f"{len(self._shown(post)) + 1}条回复", id="reply_count"), space(), like),
            id="post",
            **more,
        )

    def _shown(self, to: int | str) -> list[Sent]:
        return [one for one in self.sent.get(to, ()) if one.shown and not one.deleted]

    def _composer(self, to: int | str, field: Field, label: str, scroll: Scroll) -> View:
        def send() -> None:
            if not field.value.strip():
                return
            one = Sent(to, field.value)
            self.sent.setdefault(to, []).append(one)
            self.effect(partial(show, one))

        def show(one: Sent) -> None:
            one.shown, scroll.offset = True, ENDLESS
            field.set("")

        field.enter = send
        box = entry(field, grow=1, id=self.by_version("input", "editor"))
        return bar(box, button(label, send, self.accent, id="send", commits=True))

    def _post(self, post: int) -> None:
        self.viewed.append(post)
        scroll, field = Scroll(), self.field("reply", self.by_version("说点什么…", "友善评论"))
        composer = self._composer(post, field, self.by_version("发送", "发布"), scroll)
        other = _reply(_author(post + 4), "看起来不错")

        def build() -> View:
            own = (_reply("我", one.text, self._deleter(one)) for one in self._shown(post))
            thread = scrolling(scroll, self._post_card(post), other, *own, gap=1)
            return column(self.title_bar("帖子"), thread, composer)

        self.open("post", build, loads=True)

    def _deleter(self, one: Sent) -> View:
        delete = partial(setattr, one, "deleted", True)
        ask = partial(self.ask, "删除这条回复？", one.text, "删除", delete)
        return note("删除", tap=ask, pad=(10, 10), id="delete")

    def _chats(self) -> None:
        def line(name: str) -> View:
            last = [OLD_MESSAGE, *(one.text for one in self._shown(name))][-1]
            return _reply(name, last, tap=partial(self._chat, name))

        scroll = Scroll()
        top = self.title_bar(self.by_version("消息", "私信"))
        self.open("chats", lambda: column(top, recycler(scroll, CHATS, 72, line)), loads=True)

    def _chat(self, name: str) -> None:
        scroll, field = Scroll(), self.field("message", "发消息")
        composer = self._composer(name, field, "发送", scroll)

        def build() -> View:
            bubble = partial(text, pad=(12, 8), radius=10, lines=6, id="bubble")
            own = partial(bubble, bg=self.accent, color=WHITE)
            thread = scrolling(
                scroll,
                note("昨天 18:20", center=True),
                row(bubble("最近怎么样？", bg=WHITE), space()),
                row(space(), own(OLD_MESSAGE)),
                note("今天", center=True) if self._shown(name) else None,
                *(row(space(), own(one.text)) for one in self._shown(name)),
                pad=(12, 12),
            )
            return column(self.title_bar(name), thread, composer)

        self.open("chat", build, loads=True)


def _reply(author: str, said: str, action: View | None = None, **more: Any) -> View:
    lines = column(text(author, id="author"), note(said, size=14, lines=2, id="words"), grow=1)
    face = photo(author, w=36, h=36, radius=18, size=15)
    return row(face, lines, action, gap=10, pad=(16, 8), bg=WHITE, **more)


def _author(post: int) -> str:
    authors: list[str] = words("zh")["feed"]["authors"]
    return authors[post % len(authors)]


def _sentence(post: int) -> str:
    code, parts = post * STRIDE, []
    for choices in words("zh")["feed"]["phrases"]:
        code, pick = divmod(code, len(choices))
        parts.append(choices[pick])
    return "{}{}{}，{}{}".format(*parts)


def _age(minutes: int) -> str:
    if minutes < 60:
        return f"{minutes}分钟前" if minutes else "刚刚"
    return f"{minutes // 60}小时前" if minutes < 24 * 60 else f"{minutes // (24 * 60)}天前"
