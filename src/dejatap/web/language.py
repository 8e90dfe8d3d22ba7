"""The language of the request that is being answered."""

from contextvars import ContextVar

from dejatap.language.catalogue import Catalogue, catalogue_for

ASKED: ContextVar[str] = ContextVar("language", default="en")
"""The request's `Accept-Language`."""


def catalogue() -> Catalogue:
    return catalogue_for("zh" if ASKED.get().startswith("zh") else "en")


def said(message: str) -> str:
    return catalogue().translate(message)
