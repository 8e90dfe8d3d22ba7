"""Every app on the phone, in the order that fills the launcher's two pages."""

from dejatap.sim.apps.app import App
from dejatap.sim.apps.bazaar import Bazaar
from dejatap.sim.apps.browser import Browser
from dejatap.sim.apps.feed import Feed
from dejatap.sim.apps.food import Food
from dejatap.sim.apps.game import Game
from dejatap.sim.apps.launcher import Launcher
from dejatap.sim.apps.market import Market
from dejatap.sim.apps.notes import Notes
from dejatap.sim.apps.settings import Settings
from dejatap.sim.apps.shop import Merchant, Shop
from dejatap.sim.apps.video import Video

APPS: tuple[type[App], ...] = (
    Launcher,
    *(Settings, Shop, Market, Food, Feed, Browser),
    *(Bazaar, Merchant, Notes, Game, Video),
)
