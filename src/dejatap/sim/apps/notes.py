"""Notes: the awkward inputs, in English.

New note has a title and a multi-line body, where Enter is a newline; the keyboard covers its Save.
New folder is a dialog with a field, which Escape closes. Vault asks for `PIN` on a pad, then shows
a secure page. Options has a checkbox whose tree never changes. Each note's row has a Delete.
Version 2 renames New note to Compose, moves it to the bottom, and renames Save to Done.
"""

from functools import partial
from typing import Any

from dejatap.sim.apps.app import App
from dejatap.sim.ui.view import RED, WHITE, Scroll, View
from dejatap.sim.ui.widgets import (
    PLAIN,
    bar,
    button,
    card,
    checkbox,
    column,
    entry,
    heading,
    note,
    recycler,
    row,
    space,
    text,
)

PIN = "2580"


class Notes(App):
    package = "com.example.notes"
    label = english_label = "Notes"
    accent = "#b45309"
    language = "en"

    def install(self) -> None:
        old = [("Groceries", "Eggs, rice"), ("Ideas", "A kite"), ("Packing", "Tent, torch")]
        self.notes = self.system.dice("notes").sample(old, len(old))
        self.deletions: list[str] = []
        self.folders: list[str] = []
        self.pins: list[str] = []
        self.ticked = False

    def truth(self) -> dict[str, Any]:
        return {
            "notes": [{"title": title, "body": body} for title, body in self.notes],
            "deletions": list(self.deletions),
            "folders": list(self.folders),
            "pins": list(self.pins),
            "ticked": self.ticked,
        }

    def home(self) -> None:
        scroll = Scroll()
        label, name = self.by_version(("New note", "new_note"), ("Compose", "compose"))
        new = bar(button(label, self._editor, self.accent, id=name, grow=1))
        tools = bar(
            button("New folder", self._folder, id="new_folder"),
            button("Vault", self._pin_pad, id="vault"),
            button("Options", self._options, id="options"),
        )

        def build() -> View:
            folders = (card(text(folder, id="folder")) for folder in self.folders)
            notes = recycler(scroll, self.notes, 68, self._row, *folders)
            return column(
                bar(heading("Notes")), *self.by_version((new, tools, notes), (tools, notes, new))
            )

        self.open("home", build)

    def _row(self, saved: tuple[str, str]) -> View:
        def delete() -> None:
            self.notes.remove(saved)
            self.deletions.append(saved[0])

        ask = partial(self.ask, "Delete this note?", saved[0], "Delete", delete)
        return row(
            column(text(saved[0], id="note_title"), note(saved[1], id="note_body"), grow=1),
            note("Delete", tap=ask, pad=(10, 12), id="delete"),
            hold=ask,
            pad=(16, 0),
            bg=WHITE,
        )

    def _editor(self) -> None:
        title, body = self.field("title", "Title"), self.field("body", "Note", multiline=True)

        def save() -> None:
            self.notes.insert(0, (title.value, body.value))
            self.system.say("Note saved")
            self.back()

        form = card(
            entry(title, id="title_input"), entry(body, id="body", grow=1, lines=20), grow=1
        )
        go = button(self.by_version("Save", "Done"), save, self.accent, id="save", grow=1)
        view = column(self.title_bar("Edit note"), form, bar(go))
        self.open("editor", lambda: view, focus=body, resizes=False)

    def _folder(self) -> None:
        name = self.field("folder", "Folder name")

        def create() -> None:
            self.folders.append(name.value)
            self.back()

        cancel = button("Cancel", self.back, id="android:id/button2")
        go = button("Create", create, self.accent, id="android:id/button1")
        box = entry(name, id="folder_name")
        view = card(heading("Name the folder"), box, row(space(), cancel, go, gap=10), radius=18)
        self.open("folder", lambda: view, shape="dialog", focus=name)

    def _pin_pad(self) -> None:
        typed, problem = "", ""

        def press(key: str) -> None:
            nonlocal typed, problem
            typed = {"←": typed[:-1], "C": ""}.get(key, typed + key)
            if len(typed) == len(PIN):
                self.pins.append(typed)
                if typed == PIN:
                    self._vault()
                typed, problem = "", "Wrong PIN"

        def build() -> View:
            key = partial(button, grow=1, size=22)
            pad = (
                row(*(key(name, partial(press, name), id="key") for name in line), gap=10)
                for line in ("123", "456", "789", "C0←")
            )
            dots = heading("•" * len(typed) or "Enter your PIN", center=True, id="pin_entry")
            said = note(problem, color=RED, center=True)
            return column(self.title_bar("Vault"), card(dots, said, *pad, grow=1, id="pin_pad"))

        self.open("pin_pad", build)

    def _vault(self) -> None:
        view = column(self.title_bar("Private notes"), card(text("Locker 14, second floor")))
        self.open("vault", lambda: view, secure=True, instead=("pin_pad",))

    def _options(self) -> None:
        def toggle() -> None:
            self.ticked = not self.ticked

        def build() -> View:
            box = checkbox(self.ticked, toggle, checked=None, cls=PLAIN, id="sync_box")
            line = row(box, text("Sync on Wi-Fi only"), tap=toggle)
            return column(self.title_bar("Options"), card(line))

        self.open("options", build)
