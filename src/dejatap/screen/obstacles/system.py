"""Android's own packages and ids, which are the same in every language."""

import re

from dejatap.screen import Element

PERMISSION_APP = re.compile(
    r".*\.(permissioncontroller|permissionmanager)|com\.lbe\.security\.miui"
)
INSTALLER_APP = re.compile(r".*\.packageinstaller")
APP_STORES = frozenset(
    {
        "com.amazon.venezia",
        "com.android.vending",
        "com.aurora.store",
        "com.bbk.appstore",
        "com.heytap.market",
        "com.hihonor.appmarket",
        "com.huawei.appmarket",
        "com.oppo.market",
        "com.sec.android.app.samsungapps",
        "com.tencent.android.qqdownloader",
        "com.xiaomi.market",
        "com.xiaomi.mipicks",
        "org.fdroid.fdroid",
        "ru.vk.store",
    }
)
_ALLOWS = re.compile(r"permission_allow\w*|allow_\w*radio_button|foreground_only_radio_button")
_DENIES = re.compile(r"permission_(deny|no_upgrade)\w*|deny_radio_button")
# The views of reCAPTCHA, hCaptcha, Turnstile, Geetest, Arkose, Tencent's and Alibaba's.
_CAPTCHA = re.compile(
    r"(?i).*captcha.*|rc-(anchor|imageselect).*|.*geetest.*|.*turnstile.*|.*arkose.*|nc_\d_\w+"
)


def allows(element: Element) -> bool:
    return bool(_ALLOWS.fullmatch(element.id))


def denies(element: Element) -> bool:
    return bool(_DENIES.fullmatch(element.id))


def is_captcha(element: Element) -> bool:
    return bool(_CAPTCHA.fullmatch(element.id))
