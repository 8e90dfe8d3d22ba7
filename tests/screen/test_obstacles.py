import pytest

from benchmarks.commits import real_screens
from dejatap.screen import Screen
from dejatap.screen.obstacles import obstacle
from tests.support.finger import Finger
from tests.support.guarded import screen_of
from tests.support.screen_trees import button, dump, label, menu, node, page

SHOP = "com.example.shop"
FAULTS = {
    "advert": "popup",
    "permission": "permission",
    "error_page": "error",
    "lost_network": "offline",
    "incoming_call": "call",
    "captcha": "captcha",
    "restricted": "restricted",
    "login_wall": "login",
}


def kind_of(screen):
    found = obstacle(screen)
    return found and found.kind


def dialog(message, *captions, package="com.shop"):
    buttons = [
        button(caption, (140, 1100 + 120 * n, 900, 1200 + 120 * n), package=package)
        for n, caption in enumerate(captions)
    ]
    heading = label(message, (140, 950, 900, 1050), package=package)
    return Screen.parse(
        dump(node("FrameLayout", (100, 900, 980, 1600), heading, *buttons, package=package))
    )


@pytest.mark.parametrize(("fault", "kind"), FAULTS.items())
def test_the_virtual_phone_s_faults_are_recognised_in_their_many_wordings(fault, kind):
    for seed in range(8):
        finger = Finger(seed=seed).open(SHOP)
        finger.phone.arm(fault)
        assert kind_of(screen_of(finger.wait())) == kind


@pytest.mark.parametrize("fault", ["advert", "permission"])
def test_the_way_out_accepts_nothing(fault):
    for seed in range(8):
        finger = Finger(seed=seed).open(SHOP)
        home = screen_of(finger).digest
        finger.phone.arm(fault)
        finger.touch(obstacle(screen_of(finger.wait())).way_out)
        assert (screen_of(finger).digest, finger.phone.state()["grants"]) == (home, [])


def test_a_coupon_is_closed_and_not_taken():
    finger = Finger().open(SHOP)
    finger.phone.control("coupon")
    finger.touch(obstacle(screen_of(finger)).way_out)
    assert (obstacle(screen_of(finger)), finger.app()["coupon_taken"]) == (None, False)


@pytest.mark.parametrize("app", [SHOP, "com.example.market", "com.example.bazaar"])
def test_a_page_is_loading_until_its_content_is_there(app):
    finger = Finger(page_delay=1).open(app).wait(5)
    finger.tap(finger.app()["results"][0]["title"])
    kinds = [kind_of(screen_of(finger.wait(0.25))) for _ in range(6)]
    assert ("loading" in kinds, kinds[-1]) == (True, None)


@pytest.mark.parametrize(
    ("message", "captions", "kind", "way_out"),
    [
        ("Enjoying Maps? Rate us!", ("Rate now", "Not now"), "popup", "Not now"),
        ("发现新版本 8.2", ("立即更新", "取消"), "popup", "取消"),
        ("Shop isn’t responding", ("Wait", "Close app"), "frozen", "Close app"),
        ("“商店”屡次停止运行", ("应用信息", "关闭应用"), "crashed", "关闭应用"),
    ],
)
def test_nags_and_broken_apps_have_a_way_out(message, captions, kind, way_out):
    found = obstacle(dialog(message, *captions))
    assert (found.kind, found.way_out.label) == (kind, way_out)


@pytest.mark.parametrize(
    ("message", "captions"),
    [
        ("确定删除这张优惠券吗？", ("删除", "取消")),
        ("Size", ("Small", "Large", "Close")),
        ("Menu", ("Settings", "Rate us", "About")),
        ("签到成功，获得红包", ("关闭",)),
        ("20% off this size", ("Add to cart", "Close")),
    ],
)
def test_a_dialog_that_a_task_opens_is_no_obstacle(message, captions):
    assert obstacle(dialog(message, *captions)) is None


@pytest.mark.parametrize(
    "words",
    [
        "请完成安全验证",
        "我的账号被封禁了",
        "网络不给力",
        "Something went wrong",
        "Loading…",
        "Log in",
    ],
)
def test_a_row_that_only_mentions_trouble_is_no_obstacle(words):
    assert obstacle(menu("Tea", words, "Coffee")) is None


def test_a_spinner_in_a_full_page_is_not_loading():
    spinner = node("ProgressBar", (490, 1150, 590, 1250))
    texts = [label(f"Line {n}", (40, 500 + 100 * n, 900, 580 + 100 * n)) for n in range(5)]
    assert (kind_of(page(spinner)), kind_of(page(spinner, *texts))) == ("loading", None)


def test_of_all_real_screens_only_the_permission_requests_are_obstacles(android):
    for name, screen in real_screens().items():
        asks = "permissioncontroller" in name or "packageinstaller" in name
        assert kind_of(screen) == ("permission" if asks else None), name
