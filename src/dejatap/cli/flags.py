"""The flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

Task = Annotated[str, Argument(help="What to do, in Chinese or English.", show_default=False)]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id.", show_default=False)]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Device = Annotated[
    str | None, Option(help="An adb serial, HOST:PORT, sim, or sim:DIR for a recording.")
]
Devices = Annotated[
    list[str] | None,
    Option(help="An adb serial, HOST:PORT, sim or sim:DIR. Repeat it, or say all, for several."),
]
Model = Annotated[str | None, Option(help="A model, such as openai:gpt-5. Else built-in rules.")]
Vision = Annotated[
    str | None, Option(metavar="auto|always|never", help="When the model gets a screenshot.")
]
MaxSteps = Annotated[int | None, Option(help="Fail after this many steps.")]
Key = Annotated[str | None, Option(help="A second run with this key returns or resumes the first.")]
Notify = Annotated[
    list[str] | None,
    Option(metavar="URL|NAME", help="Where alerts go: an Apprise address, or its saved name."),
]
Allow = Annotated[
    list[str] | None,
    Option(metavar="KIND", help="Commit without asking: pay, send, delete, install or grant."),
]
MaxSpend = Annotated[str | None, Option(metavar="N", help="Ask before spending more in all.")]
OnlyApp = Annotated[list[str] | None, Option(metavar="APP", help="Stay within these apps.")]
Secret = Annotated[
    list[str] | None, Option(metavar="NAME", help="A variable whose value no model or file sees.")
]
Hint = Annotated[str, Option(help="A hint for the planner.", show_default=False)]
Unmasked = Annotated[
    bool, Option("--unmasked", help="Keep phone numbers, addresses and mail addresses.")
]
