"""Finding Chromium and starting it."""

import os
import shutil
import sys
from importlib import resources
from pathlib import Path

from playwright.async_api import BrowserContext, Error, Playwright

from dejatap.devices.browser.tree import Size
from dejatap.errors import SetupError
from dejatap.settings import Settings

_VIEWPORTS = {"desktop": (1280, 800), "phone": (412, 915)}
_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
# These systems put no browser on PATH.
_INSTALLED = {
    "darwin": (
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ),
    "win32": (
        r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
        r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
        r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
    ),
}
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-smooth-scrolling",
)
_SCRIPTS = ("listeners", "sight", "names", "reading", "acting")


def viewport(settings: Settings) -> Size:
    width, _, height = settings.browser_viewport.partition("x")
    return _VIEWPORTS.get(settings.browser_viewport) or (int(width), int(height))


def executable(settings: Settings) -> str:
    if settings.browser_path:
        if found := shutil.which(Path(settings.browser_path).expanduser()):
            return str(found)
        raise SetupError(
            f"There is no browser at {settings.browser_path}.", fix="Correct DEJATAP_BROWSER_PATH."
        )
    for name in (*_COMMANDS, *_INSTALLED.get(sys.platform, ())):
        if command := shutil.which(os.path.expandvars(name)):
            return command
    raise SetupError(
        "No Chromium was found on PATH.",
        fix="Install Chromium or Chrome, or set DEJATAP_BROWSER_PATH to it.",
    )


async def launch(playwright: Playwright, path: str, settings: Settings) -> BrowserContext:
    width, height = viewport(settings)
    phone = settings.browser_viewport == "phone"
    profile = settings.browser_profile
    try:
        context = await playwright.chromium.launch_persistent_context(
            # Given no folder, Playwright makes one and removes it afterwards.
            profile.expanduser().absolute() if profile else "",
            executable_path=path,
            headless=settings.browser_headless,
            args=[*_FLAGS, *(["--disable-gpu"] if settings.browser_headless else [])],
            # Chromium refuses to start as root with its sandbox on.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            viewport={"width": width, "height": height},
            is_mobile=phone,
            has_touch=phone,
            accept_downloads=False,
            handle_sigint=False,
        )
    except Error as error:
        raise _not_started(path, error.message, settings) from None
    folder = resources.files(__package__) / "scripts"
    source = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    await context.add_init_script(f"(() => {{\n{source}\n}})();")
    return context


def _not_started(path: str, log: str, settings: Settings) -> SetupError:
    if settings.browser_profile and any(sign in log for sign in ("Singleton", "existing browser")):
        return SetupError(
            f"Another browser is using the profile {settings.browser_profile}.",
            fix="Close it, or set DEJATAP_BROWSER_PROFILE to another folder.",
        )
    if "XServer" in log or "$DISPLAY" in log:
        return SetupError(
            "There is no display to show the browser on.", fix="Set DEJATAP_BROWSER_HEADLESS=true."
        )
    return SetupError(
        f"{path} did not start: {log.splitlines()[0].partition(': ')[2]}.",
        fix="Check that it starts by hand, or set DEJATAP_BROWSER_PATH to another Chromium.",
    )
