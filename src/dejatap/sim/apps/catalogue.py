"""Every app on the phone, in the order that fills the launcher's two pages."""

from dejatap.sim.apps.app import App
from dejatap.sim.apps.browser import Browser
from dejatap.sim.apps.launcher import Launcher
from dejatap.sim.apps.settings import Settings
from dejatap.sim.apps.shop import Merchant, Shop

APPS: tuple[type[App], ...] = (Launcher, Settings, Shop, Merchant, Browser)
