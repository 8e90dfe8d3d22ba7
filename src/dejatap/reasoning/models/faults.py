"""Tells what an endpoint's error means, whichever client raised it."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

Kind = Literal[
    "key", "credit", "missing", "overflow", "pictures", "refused", "busy", "slow", "down", "strange"
]

_OVERFLOW = re.compile(
    r"context.?(length|window|size)|prompt is too long|maximum number of tokens|maximum model len"
    r"|range of input length|input tokens exceed|too many (input )?tokens|request too large",
    re.I,
)
_PICTURES = re.compile(r"image|\bvision\b|multi-?modal", re.I)
_KEY = re.compile(r"api.?key.{0,20}(not valid|invalid|expired)|(invalid|incorrect).api.?key", re.I)
_CREDIT = re.compile(r"insufficient.(quota|balance)|credit balance|arrearage", re.I)
# DashScope reports its limit of tokens a minute in OpenAI's words for having no credit.
_BY_THE_MINUTE = re.compile(r"token-limit|per.min|\b[RT]PM\b", re.I)
_NO_MODEL = re.compile(
    r"model.not.(found|exist)|model.*(does not exist|not found)|(invalid|unknown) model", re.I
)
_FORMAT = re.compile(r"response_format|json_schema|grammar|\btools?\b", re.I)
LONGEST_TEXT = 300
# Seconds between tries under a limit that runs by the minute, where the server names no time.
MINUTE_PAUSE = 15.0


@dataclass(frozen=True)
class Fault:
    kind: Kind
    text: str
    retry_after: float | None = None
    of_format: bool = False
    """The endpoint names the schema or the tools as the cause."""


def fault_of(error: BaseException, secrets: Sequence[str] = ()) -> Fault:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    codes = (getattr(link, name, None) for link in chain for name in ("status_code", "code"))
    status = next((code for code in codes if isinstance(code, int) and code >= 300), None)
    text = str(error)
    # The provider's code for the error may be in the body and not in the message.
    told = " ".join([text, *(str(getattr(link, "body", "")) for link in chain)])
    kind = _by_status(status, told) if status else _by_class(chain, told)
    for secret in secrets:
        text = text.replace(secret, "***")
    shown = " ".join(text.split())
    shown = "".join(filter(str.isprintable, shown))[:LONGEST_TEXT].rstrip(".")
    of_format = bool(_FORMAT.search(told))
    wait = _retry_after(chain)
    if wait is None and _by_the_minute(status, told):
        wait = MINUTE_PAUSE
    return Fault(kind, shown or type(error).__name__, wait, of_format)


def _by_status(status: int, text: str) -> Kind:
    # In order: servers report these under all manner of statuses, so the words come first.
    signs: list[tuple[Kind, object]] = [
        ("credit", status == 402 or (_CREDIT.search(text) and not _by_the_minute(status, text))),
        ("key", status in (401, 403) or _KEY.search(text)),
        ("overflow", status == 413 or _OVERFLOW.search(text)),
        ("busy", status == 429),
        ("missing", _NO_MODEL.search(text)),
        ("pictures", status <= 501 and _PICTURES.search(text)),
        ("refused", status <= 501 and _FORMAT.search(text)),
        ("missing", status in (404, 405) or status < 400),
        ("busy", status in (408, 409) or status >= 500),
    ]
    return next((kind for kind, sign in signs if sign), "refused")


def _by_the_minute(status: int | None, text: str) -> bool:
    return status == 429 and bool(_BY_THE_MINUTE.search(text))


def _by_class(chain: list[BaseException], text: str) -> Kind:
    # By name, since each client has classes of its own and none is imported here.
    names = " ".join(cls.__name__ for link in chain for cls in type(link).__mro__)
    signs: list[tuple[Kind, object]] = [
        ("overflow", "ContextOverflow" in names or _OVERFLOW.search(text)),
        ("key", re.search("Authentication|PermissionDenied", names)),
        ("down", re.search("ConnectTimeout", names)),
        ("slow", re.search("Timeout", names)),
        ("down", re.search("Connect|Transport", names)),
        ("busy", re.search("RateLimit|ModelAPIError", names)),
        ("refused", re.search("InvalidRequest|NotImplemented", names)),
    ]
    return next((kind for kind, sign in signs if sign), "strange")


def _retry_after(chain: list[BaseException]) -> float | None:
    for link in chain:
        headers = getattr(getattr(link, "response", None), "headers", None) or {}
        told = str(headers.get("retry-after", "")).strip()
        if re.fullmatch(r"\d+(\.\d+)?", told):
            return float(told)
        with suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(told).timestamp() - time.time())
        # Gemini says it in the body.
        if delay := re.search(r"retryDelay\W+(\d+(\.\d+)?)s", str(link)):
            return float(delay[1])
    return None
