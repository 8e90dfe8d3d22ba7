"""Reaching Temporal, and saying in seconds why it cannot be reached."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from dejatap.errors import DejatapError, InputError, SetupError
from dejatap.settings import Settings

CONNECT_SECONDS = 4
ANSWER_SECONDS = 10


class Unreachable(SetupError):
    """Temporal does not answer."""


async def connect(settings: Settings) -> Client:
    address, key = settings.temporal_address, settings.temporal_api_key
    if not re.fullmatch(r"(?:[\w.-]+|\[[\w:.%]+\]):\d{1,5}", address):
        raise SetupError("DEJATAP_TEMPORAL_ADDRESS is no address.", fix="Write it as HOST:PORT.")
    if key and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
        raise SetupError(
            "DEJATAP_TEMPORAL_API_KEY holds a character that no key has.", fix="Copy it again."
        )
    connecting = Client.connect(
        address,
        namespace=settings.temporal_namespace,
        api_key=key.get_secret_value() if key else None,
        tls=_tls(settings),
        data_converter=pydantic_data_converter,
    )
    try:
        return await asyncio.wait_for(connecting, CONNECT_SECONDS)
    except TimeoutError:
        raise _unreachable(address, "no answer") from None
    except (RuntimeError, ValueError) as error:
        # The SDK prints a nest of Rust errors, whose last quoted text is the cause.
        causes = re.findall(r'"([^"\\]+)"', str(error))
        raise _unreachable(address, causes[-1] if causes else str(error)) from None


@asynccontextmanager
async def answering(client: Client, seconds: float | None = ANSWER_SECONDS) -> AsyncIterator[None]:
    """Around calls to Temporal: bounds their time, and turns their errors into ours."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise _unreachable(client.service_client.config.target_host, "no answer") from None
    except RPCError as error:
        raise _explained(error, client) from None


def _explained(error: RPCError, client: Client) -> DejatapError:
    said = error.message.rstrip(".")
    match error.status:
        case RPCStatusCode.UNAUTHENTICATED | RPCStatusCode.PERMISSION_DENIED:
            return SetupError(
                f"Temporal does not let this computer in: {said}.",
                fix="Check DEJATAP_TEMPORAL_API_KEY and DEJATAP_TEMPORAL_NAMESPACE.",
            )
        case RPCStatusCode.NOT_FOUND if is_about_namespace(error):
            return SetupError(
                f"Temporal has no namespace {client.namespace}.",
                fix="Create it, or correct DEJATAP_TEMPORAL_NAMESPACE.",
            )
        case RPCStatusCode.NOT_FOUND | RPCStatusCode.INVALID_ARGUMENT:
            return InputError(f"Temporal refuses this: {said}.", fix="See docs/fleet.md.")
    return _unreachable(client.service_client.config.target_host, said)


def is_about_namespace(error: RPCError) -> bool:
    return any("NamespaceNotFound" in each.type_url for each in error.grpc_status.details)


def _unreachable(address: str, cause: str) -> Unreachable:
    return Unreachable(
        f"Cannot reach Temporal at {address}: {cause}.",
        fix="Start it, or check DEJATAP_TEMPORAL_ADDRESS and the TLS settings in docs/fleet.md.",
    )


def _tls(settings: Settings) -> TLSConfig | bool | None:
    """None leaves it to the SDK, which turns TLS on for an API key."""
    files = settings.temporal_tls_ca, settings.temporal_tls_cert, settings.temporal_tls_key
    if settings.temporal_tls is False or not any(files):
        return settings.temporal_tls
    ca, cert, key = (_pem(file) if file else None for file in files)
    if bool(cert) != bool(key):
        raise SetupError(
            "A client certificate needs its key.",
            fix="Set both DEJATAP_TEMPORAL_TLS_CERT and DEJATAP_TEMPORAL_TLS_KEY.",
        )
    return TLSConfig(server_root_ca_cert=ca, client_cert=cert, client_private_key=key)


def _pem(file: Path) -> bytes:
    fix = "Name a PEM file in each DEJATAP_TEMPORAL_TLS_ setting."
    try:
        data = file.expanduser().read_bytes()
    except OSError as error:
        raise SetupError(f"Cannot read {file}: {error.strerror}.", fix=fix) from None
    if b"-----BEGIN " not in data:
        raise SetupError(f"{file} holds no certificate or key.", fix=fix)
    return data
