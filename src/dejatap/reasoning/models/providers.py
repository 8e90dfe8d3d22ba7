"""From a name such as `openai:gpt-5` to an address, a key and a LangChain client."""

import os
import re
import socket
import threading
from base64 import b64encode
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from dejatap.errors import SetupError
from dejatap.reasoning.models.proxies import Proxy, proxy_for
from dejatap.settings import Saved, Settings, dotenv

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Way = Literal["schema", "tools", "plain"]

# Leaves room to report a wrong address within five seconds of starting.
CONNECT_SECONDS = 3.0
# Anthropic demands a limit, and counts thinking against it. Every model since Claude 4 allows this.
ANTHROPIC_REPLY_TOKENS = 32_000
# Masking anything shorter would garble the message around it.
SHORTEST_SECRET = 4
_OPENAI = "langchain_openai.ChatOpenAI"


@dataclass(frozen=True)
class Provider:
    name: str
    url: str
    variables: tuple[str, ...] = ()
    way: Way = "schema"
    client: str = _OPENAI
    local: bool = False


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("openai", "https://api.openai.com/v1", ("OPENAI_API_KEY",)),
        Provider(
            "anthropic",
            "https://api.anthropic.com",
            ("ANTHROPIC_API_KEY",),
            "tools",
            "langchain_anthropic.ChatAnthropic",
        ),
        Provider(
            "gemini",
            "https://generativelanguage.googleapis.com",
            ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            "schema",
            "langchain_google_genai.ChatGoogleGenerativeAI",
        ),
        Provider(
            "dashscope",
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            ("DASHSCOPE_API_KEY",),
            "tools",
        ),
        Provider("deepseek", "https://api.deepseek.com", ("DEEPSEEK_API_KEY",), "tools"),
        Provider("ollama", "http://localhost:11434/v1", local=True),
        Provider("vllm", "http://localhost:8000/v1", ("VLLM_API_KEY",), local=True),
    )
}
# It has no variable, so that a key meant for OpenAI never goes to another server unasked.
_COMPATIBLE = Provider("openai", "")


def _variable(*names: str) -> str:
    values = (place.get(name) for place in (os.environ, dotenv()) for name in names)
    return next(filter(None, values), "").strip()


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    model: str
    url: str
    settings: Settings

    @classmethod
    def named(cls, name: str, settings: Settings) -> "Endpoint":
        prefix, colon, model = name.strip().partition(":")
        provider = PROVIDERS.get(prefix.lower()) if colon else None
        if provider is None and settings.base_url:
            provider, model = _COMPATIBLE, name.strip()
        if provider is None or not model:
            raise SetupError(
                f"The model {name!r} does not name a provider and a model.",
                fix=f"Write provider:name, with one of {', '.join(PROVIDERS)}; or set "
                "DEJATAP_BASE_URL to an OpenAI-compatible server.",
            )
        url = settings.base_url or _variable(f"{provider.name.upper()}_BASE_URL")
        url = (url or provider.url).strip().rstrip("/").removesuffix("/chat/completions")
        return cls(provider, model, url, settings)

    @property
    def address(self) -> str:
        """The URL without any password or query, to show and to store."""
        scheme, _, place, _ = self._parts
        return scheme + place

    @property
    def secrets(self) -> list[str]:
        """What no message may repeat, the longest first. A server's error may quote the request."""
        _, login, _, query = self._parts
        given = [self.key, login, login.partition(":")[2]]
        given += [pair.split("=", 1)[-1] for pair in query.split("&")]
        given.append(b64encode(unquote_to_bytes(login)).decode())
        forms = {form for each in given for form in (each, unquote(each))}
        return sorted((form for form in forms if len(form) >= SHORTEST_SECRET), key=len)[::-1]

    @property
    def _parts(self) -> tuple[str, str, str, str]:
        """Split by hand, since a password may hold anything and a wrong URL must be shown too."""
        scheme, slashes, rest = (
            self.url.partition("://") if "://" in self.url else ("", "", self.url)
        )
        login, _, rest = rest.rpartition("@")
        place, *query = re.split("[?#]", rest, maxsplit=1)
        return scheme + slashes, login, place, "".join(query)

    @property
    def key_variable(self) -> str:
        if self.settings.api_key or not self.provider.variables:
            return "DEJATAP_API_KEY"
        return self.provider.variables[0]

    @property
    def key(self) -> str:
        if self.settings.api_key:
            return self.settings.api_key.get_secret_value().strip()
        saved = Saved.at(self.settings.home).keys
        return _variable(*self.provider.variables) or saved.get(self.url, "")

    @property
    def proxy(self) -> Proxy | None:
        host, _ = self._host_and_port()
        return proxy_for(urlsplit(self.url).scheme, host)

    def connect(self) -> "BaseChatModel":
        key = self.key
        if not key and not self.provider.local and self.url == self.provider.url:
            raise SetupError(
                f"There is no key for {self.provider.name}.",
                fix=f"Set {self.key_variable} in the environment or .env, or run `dejatap setup`.",
            )
        if not (key.isascii() and key.isprintable()):
            raise SetupError(
                f"{self.key_variable} holds characters that no key has.", fix="Copy the key again."
            )
        self._knock()
        options: dict[str, Any] = {"base_url": self.url, "timeout": self.settings.model_timeout}
        if self.provider.name == "anthropic":
            options["max_tokens"] = ANTHROPIC_REPLY_TOKENS
        client: BaseChatModel = self._client_class()(
            model=self.model, api_key=key or "none", max_retries=0, **options
        )
        return client

    def unreachable(self, why: str) -> SetupError:
        if proxy := self.proxy:
            return SetupError(
                f"Cannot reach the model at {self.address} through {proxy.variable}: {why}.",
                fix=f"Check the proxy, or go without it: set NO_PROXY={self._host_and_port()[0]}. "
                "For a slow model, raise DEJATAP_MODEL_TIMEOUT.",
            )
        return SetupError(
            f"Cannot reach the model at {self.address}: {why}.",
            fix="Check the address (DEJATAP_BASE_URL), the network, and that the server runs.",
        )

    def _client_class(self) -> Any:
        package, _, name = self.provider.client.partition(".")
        try:
            return getattr(import_module(package), name)
        except ImportError:
            raise SetupError(
                f"Models from {self.provider.name} need a package that is not installed.",
                fix=f'In the folder of dejatap, run: pip install ".[{self.provider.name}]"',
            ) from None

    def _knock(self) -> None:
        """Finds a dead address before the seconds that importing and timing out would take."""
        host, port = proxy.place if (proxy := self.proxy) else self._host_and_port()
        outcome = ["it does not answer"]

        def knock() -> None:
            try:
                socket.create_connection((host, port), CONNECT_SECONDS).close()
                outcome[0] = ""
            except (OSError, UnicodeError) as error:
                outcome[0] = getattr(error, "strerror", None) or str(error)

        # A thread, because looking up a name obeys no time-out.
        thread = threading.Thread(target=knock, daemon=True)
        thread.start()
        thread.join(CONNECT_SECONDS)
        if outcome[0]:
            raise self.unreachable(outcome[0])

    def _host_and_port(self) -> tuple[str, int]:
        try:
            parts = urlsplit(self.url)
            usual = {"http": 80, "https": 443}[parts.scheme]
            if parts.hostname and self.url.isprintable():
                return parts.hostname, parts.port or usual
        except (ValueError, KeyError):
            pass
        raise SetupError(
            f"The model's address {self.address!r} is not a URL.",
            fix="Set DEJATAP_BASE_URL to one such as http://localhost:8000/v1.",
        )
