"""A trace: the screens and steps of a successful run, kept with the skill that it taught."""

import base64
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from pydantic import BaseModel, JsonValue

from dejatap.actions.taken import Taken
from dejatap.screen import Screen


class Trace(BaseModel):
    format: int = 1
    task: str
    values: dict[str, str] = {}
    clock: datetime
    steps: list[Taken]
    dumps: list[str]
    """The screen before each step, then the last one."""
    pictures: list[str] = []
    """Of those screens, in base64, where a program reads a state from them."""
    answer: JsonValue = None
    evidence: list[str] = []
    app_version: str = ""
    run: str = ""

    @cached_property
    def screens(self) -> list[Screen]:
        parsed = {dump: Screen.parse(dump) for dump in set(self.dumps)}
        return [parsed[dump] for dump in self.dumps]

    def picture(self, number: int) -> bytes | None:
        kept = self.pictures[number] if number < len(self.pictures) else ""
        return base64.b64decode(kept) if kept else None

    def rewritten(self, change: Callable[[str], str]) -> "Trace":
        """As it would have been, had every text of its task and screens gone through `change`."""

        def within(value: JsonValue) -> JsonValue:
            if isinstance(value, list):
                return [within(each) for each in value]
            if isinstance(value, dict):
                return {name: within(each) for name, each in value.items()}
            return change(value) if isinstance(value, str) else value

        screens = {screen: screen.rewrite(change) for screen in set(self.screens)}
        steps = []
        for step, before in zip(self.steps, self.screens, strict=False):
            call, target = step.call, step.call.target
            if target and (element := target.find(before)):
                new = screens[before].elements[before.elements.index(element)]
                target = target.of(screens[before], new)
            elif target:
                texts = {"locator": target.locator.map_text(change), "label": change(target.label)}
                target = target.model_copy(update=texts)
            args = call.args if call.action == "open_app" else within(call.args)
            rules = {"choose": change(call.choose), "compose": change(call.compose)}
            call = call.model_copy(update={"args": args, "target": target, **rules})
            steps.append(
                replace(step, call=call, toast=change(step.toast), returned=within(step.returned))
            )
        return Trace(
            task=change(self.task),
            values={name: change(value) for name, value in self.values.items()},
            clock=self.clock,
            steps=steps,
            dumps=[screens[screen].xml for screen in self.screens],
            pictures=self.pictures,
            answer=within(self.answer),
            evidence=list(map(change, self.evidence)),
            app_version=self.app_version,
            run=self.run,
        )
