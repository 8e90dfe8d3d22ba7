"""A new user, in Chinese, with nothing but the printed link."""

import re
import time

from playwright.sync_api import expect

from dejatap.jobs import scheduler
from dejatap.jobs.schedules import Schedules
from dejatap.settings import Settings
from tests.support.console import press, status
from tests.support.endpoint import Endpoint, Error, sound
from tests.support.inbox import inbox
from tests.support.rig import until
from tests.support.scripted import PURPOSES, Scripted, open_app, tap

TASK = "每天早上，如果美味里的 Burgers 有低于 60 元的就提醒我"
PROGRAM = """
def run(limit):
    open_app("com.example.food")
    tap(find("Burgers"))
    dishes = [row for row in rows() if "Made to order" in row.texts]
    if min(number(row.texts[-1]) for row in dishes) < limit:
        notify("有便宜的汉堡了")
    expect(dishes, "读到了价格")
"""
WRITTEN = {
    "about": "查看美味里汉堡的价格，低于上限就提醒。",
    "slots": {"limit": {"type": "number", "value": "60"}},
    "program": PROGRAM,
}
ENGLISH = re.compile(r"[A-Za-z]+ [a-z]+ [a-z]+")


def assert_chinese(page):
    said = page.locator("body").inner_text().replace("Made to order", "")
    assert not ENGLISH.search(said), said
    assert not re.search(r"DEJATAP_|--[a-z]|dejatap [a-z]", said), said


def test_a_model_is_set_up_and_a_scheduled_alert_arrives_with_no_model_call(
    console_with, page, unwatched, phone, monkeypatch, cli
):
    monkeypatch.delenv("DEJATAP_LEARN")
    monkeypatch.setattr(scheduler, "PERIOD", 0.5)
    moves = open_app("美味"), tap("Burgers"), {"do": "notify", "text": "有便宜的汉堡了"}
    script = Scripted(*moves, shows="Made to order", write=WRITTEN)

    def model(request):
        if request.key != "sk-right":
            return Error(401, "密钥无效")
        return script(request) if request.system.startswith(tuple(PURPOSES)) else sound(request)

    console = console_with()
    with Endpoint(model) as endpoint, inbox() as heard:
        page.add_init_script("localStorage.language = 'zh'")
        page.goto(console.link)
        page.get_by_role("link", name="未设置模型").click()
        page.get_by_label("服务商").select_option("other")
        page.get_by_label("模型名称").fill("小模型")
        page.get_by_label("接口地址").fill(endpoint.url)
        for key, outcome in [("sk-wrong", "拒绝了密钥"), ("sk-right", "模型可用，已保存。")]:
            page.get_by_label("API 密钥").fill(key)
            press(page, "测试并保存")
            expect(page.get_by_text(outcome)).to_be_visible()
            assert_chinese(page)
        page.get_by_role("combobox", name="服务", exact=True).select_option("webhook")
        page.get_by_label("地址或密钥").fill(heard.url.replace("json", "http"))
        press(page, "试发并保存")
        expect(page.get_by_text("试发成功")).to_be_visible()
        expect(page.locator(".model")).to_have_text("小模型")

        page.get_by_role("link", name="手机", exact=True).click()
        page.get_by_label("要让手机做什么？").fill(TASK)
        press(page, "运行")
        press(page, "只运行一次")
        status(page).to_have_text("已完成")
        expect(page.get_by_text("没有创建定时任务")).to_be_visible()
        assert_chinese(page)

        page.get_by_label("要让手机做什么？").fill(TASK)
        press(page, "运行")
        press(page, "创建定时任务")
        press(page, "添加定时任务")
        expect(page.locator(".schedule")).to_contain_text("每天 08:00")
        asked = len(endpoint.requests)
        phone.reset(seed=2)
        (standing,) = Schedules(Settings()).all(time.time())
        # The console's scheduler finds that it is a minute past the time.
        due = next(standing.schedule.times_after(time.time()))
        ahead, real = due + 60 - time.time(), time.time
        monkeypatch.setattr(time, "time", lambda: real() + ahead)
        until(lambda: len(heard) == 3)
        expect(page.locator(".firings .status")).to_have_text("已完成")
        assert_chinese(page)
        assert len(endpoint.requests) == asked
    assert [each["message"] for each in heard[1:]] == ["有便宜的汉堡了"] * 2
    assert not ENGLISH.search(heard[0]["message"])
    page.get_by_role("link", name="技能", exact=True).click()
    page.locator(".entry").click()
    expect(page.get_by_text(WRITTEN["about"], exact=True)).to_be_visible()
    expect(page.locator(".timeline")).to_contain_text("打开 美味")
    expect(page.locator(".signs")).to_have_text("读到了价格")
    expect(page.locator("h1")).to_have_text(TASK)
    expect(page.locator(".timeline .thumbnail")).not_to_have_count(0)
    assert_chinese(page)
    told = console.get("/setup").text + console.get("/schedules").text
    assert "sk-right" not in told and heard.url.partition("//")[2] not in told
    assert cli("skills", "verify").returncode == 0
