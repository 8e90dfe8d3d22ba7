"""Which exporters the environment asks for."""

import os

SIGNALS = ("TRACES", "METRICS")


def exporter_of(signal: str) -> str:
    """What the standard variables ask for. Unlike the SDK, this sends nothing by default."""
    addressed = (
        os.environ.get(f"OTEL_EXPORTER_OTLP_{part}ENDPOINT") for part in ("", f"{signal}_")
    )
    named = os.environ.get(f"OTEL_{signal}_EXPORTER", "").strip().lower()
    exporter = named or ("otlp" if any(addressed) else "none")
    return "" if exporter == "none" else exporter
