"""What plans, decides, reviews and reflects: a chat model, or the built-in rules."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from dejatap.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from dejatap.reasoning.protocol import Reasoner


def reasoner_for(
    model: "str | BaseChatModel | None",
    settings: Settings,
    instructions: str = "",
    tell: Callable[[str], None] = lambda text: None,
) -> "Reasoner":
    if model is None or model == "rules":
        from dejatap.reasoning.rules import Rules

        return Rules()
    from dejatap.reasoning.chat import Chat
    from dejatap.reasoning.phone_models import StepsFirst, format_for

    chat = Chat(model, settings, instructions, tell)
    return StepsFirst(chat, settings, tell) if format_for(settings, chat.name) else chat
