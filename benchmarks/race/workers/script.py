"""The tasks by hand, with uiautomator2. Each call waits for its own element, and nothing sleeps."""

import uiautomator2

from benchmarks.race.workers.serving import serve

SHOP = "com.example.shop"


def shop(d, name):
    return d(resourceId=f"{SHOP}:id/{name}")


def search_shop(d, query):
    shop(d, "search_bar").click()
    shop(d, "search_input").set_text(query)
    shop(d, "search_button").click()


def search_market(d, bar, query):
    # This app's ids are obfuscated.
    d(text=bar).click()
    d(className="android.widget.EditText").set_text(query)
    d(text="搜索").click()
    d(text="价格").click()


def warm_up(d):
    d.app_start("com.example.food")
    return d(text="Popular").wait()


def search(d):
    d.app_start(SHOP)
    search_shop(d, "帐篷")
    return d(resourceId=f"{SHOP}:id/query", text="帐篷").wait()


def compare(d):
    d.app_start("com.example.market")
    search_market(d, "搜索闲置", "硬盘")
    d(text="希川 1TB 机械硬盘 无坏道").click()
    # The results have a back arrow too, and stay up for a moment after the tap.
    d(text="宝贝详情").sibling(description="返回").click()
    search_market(d, "硬盘", "台灯")
    d(text="山行 台灯 入门款").click()
    return d(text="立即购买").wait() and d(text="山行 台灯 入门款").exists


def order(d):
    d.app_start(SHOP)
    shop(d, "check_in").click()
    shop(d, "do_check_in").click()
    shop(d, "back").click()
    search_shop(d, "帐篷")
    d(text="星野 帐篷 经典款").click()
    shop(d, "add_to_cart").click()
    shop(d, "back").click()
    search_shop(d, "睡袋")
    d(text="筛选").click()
    d(text="200元以下").click()
    d(text="北屿 睡袋 大号").click()
    for name in ("add_to_cart", "cart", "checkout", "submit_order", "confirm_pay", "see_orders"):
        shop(d, name).click()
    bought = ("星野 帐篷 经典款 ×1", "北屿 睡袋 大号 ×1")
    return d(text="已付款").wait() and all(d(text=line).exists for line in bought)


class Script:
    def open(self, address, url, folder):
        self._device = uiautomator2.connect(address)

    def run(self, name, words):
        task = {each.__name__: each for each in (warm_up, search, compare, order)}[name]
        return "" if task(self._device) else "The last page does not show the result."


if __name__ == "__main__":
    serve(Script())
