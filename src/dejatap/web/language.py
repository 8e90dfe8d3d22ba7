"""The language of the request that is being answered."""

from contextvars import ContextVar

from dejatap.language.catalogue import Catalogue, catalogue_for

ASKED: ContextVar[str] = ContextVar("language", default="en")
"""The request's `Accept-Language`."""

_DOCTOR = "Run the doctor under Set-up, or use another model."
# The product's advice names flags and variables. In the console the same is a page or a field.
_ADVICE = Catalogue(
    "en",
    {
        "Set one with --model or DEJATAP_MODEL.": "Choose one under Set-up.",
        "Put each value in quotes, or set a model with --model or DEJATAP_MODEL.": (
            "Put each value in quotes, or choose a model under Set-up."
        ),
        "Look at the screen that it ended on. If nothing is amiss there, give it a model with"
        " --model, so that it can find another way.": (
            "Look at the screen that it ended on. If nothing is amiss there, choose a model under"
            " Set-up."
        ),
        "If you finished it yourself, say so with `dejatap resume {0} --done`.": (
            "If you finished it yourself, say so below."
        ),
        "Check {0}, and that it may use this model.": (
            "Check the key under Set-up, and that it may use this model."
        ),
        "Set {0} in the environment or .env, or run `dejatap setup`.": "Give a key under Set-up.",
        "Run `dejatap doctor`, or use another model.": _DOCTOR,
        "Run `dejatap doctor`, or use a more capable model.": _DOCTOR,
        "Set {0} in the environment or in .env.": "Give its value on the skill's page.",
        "Set it in the environment. A new run also needs --secret {0}.": (
            "Give its value in the task or on the skill's page, and run it anew."
        ),
        'To make one: dejatap schedule add TASK --cron "{0}"': "Make one under Schedules.",
        "--notify does not know the address {0}:…": "That is no address for alerts.",
        "Give an Apprise URL, such as ntfy://topic or mailto://user:password@host.": (
            "Choose the service, and copy the whole address from it."
        ),
    },
)


def catalogue() -> Catalogue:
    return catalogue_for("zh" if ASKED.get().startswith("zh") else "en")


def said(message: str) -> str:
    return catalogue().translate(_ADVICE.translate(message))
