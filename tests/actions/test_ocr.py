"""Words that only a picture holds."""

import io
from types import SimpleNamespace

from PIL import Image, ImageDraw, ImageFont

from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.agent.hands import how_changed
from dejatap.screen import Bounds, Node, Screen, compare
from tests.support.scripted import Scripted, open_app, tap

GAME = "com.example.game"


def test_a_game_with_no_tree_is_worked_by_its_words_and_replayed_with_no_model(phone, agent_with):
    script = Scripted(open_app("小农场"), tap("每日奖励"), tap('"领取"'), shows="已领取")
    agent = agent_with(script, ocr=True, patience=10)
    first = agent.run("在小农场领每日奖励")
    assert (first.status, first.evidence) == ("done", ["已领取"])
    phone.reset()
    again = agent.run("在小农场领每日奖励")
    assert (again.status, again.model_calls) == ("done", 0)
    assert phone.state()["apps"][GAME]["rewards"] == 1


def test_a_yes_holds_on_a_screen_that_only_ocr_reads(phone, agent_with):
    moves = open_app("小农场"), tap("每日奖励"), tap('"领取"', commit="grant")
    agent = agent_with(Scripted(*moves, shows="已领取"), ocr=True, patience=10)
    paused = agent.run("在小农场领每日奖励")
    assert (paused.status, agent.resume(paused.run, approve=True).status) == ("paused", "done")
    assert phone.state()["apps"][GAME]["rewards"] == 1


def test_a_change_is_read_in_its_place_and_a_misread_secret_is_still_hidden():
    lines = ["Account", "Balance 120", "Token kq7-Xw93-plm"]

    def screenshot():
        image, saved = Image.new("RGB", (400, 800), "white"), io.BytesIO()
        for place, line in enumerate(lines):
            at = (20, 100 + 150 * place)
            ImageDraw.Draw(image).text(at, line, "black", ImageFont.load_default(28))
        image.save(saved, "PNG")
        return saved.getvalue()

    empty = Screen.from_nodes(Node("group", bounds=(0, 0, 400, 800), app="game"))
    device = SimpleNamespace(read=lambda: empty, screenshot=screenshot)
    watch = Watch(device, Secrets({"token": "kq7-Xw98-plm"}), patience=1, reads_pictures=True)
    assert watch.read().texts() == ["Account", "Balance 120", "Token {secret:token}"]
    lines[1] = "Balance 75"
    assert watch.read().texts() == ["Account", "Balance 75", "Token {secret:token}"]


def test_a_few_misread_words_are_no_sign_that_a_person_left_the_page():
    def read(*words):
        empty = Screen.from_nodes(Node("group", bounds=(0, 0, 400, 800), app="notes"))
        boxes = (Bounds(20, 40 * n, 380, 40 * n + 30) for n in range(len(words)))
        return empty.with_words(list(zip(words, boxes, strict=True)))

    page = "标题", "12月31日|10字", "12月总支出1041.08元"
    then = read("K", "5", "未分类", *page, *"9TVQWE")
    again = read("日未分类", *page, *"RYUI")
    assert compare(then, again).kind == "page"
    assert how_changed(then, again) == "content"
    assert how_changed(then, read("笔记", "全部", "12月总支出1041.08元", "购物清单")) == "page"
