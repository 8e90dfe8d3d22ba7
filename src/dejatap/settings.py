"""Settings: arguments override `DEJATAP_*` variables, which override `.env` and what is saved."""

import io
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from dotenv.parser import parse_stream
from filelock import FileLock
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from dejatap.errors import InputError, SetupError, store_error

PREFIX = "DEJATAP_"
Language = Literal["auto", "en", "zh"]
Vision = Literal["auto", "always", "never"]
# In quotes, as Explorer copies it, the \t of C:\tools would be read as a tab.
_WINDOWS_PATH = re.compile(r"""=[ \t]*(["'])[A-Za-z]:\\(?!\\).*?\1""")
_OURS = re.compile(rf"\s*(?:(?:export|set) +|\$env:)?(?:{PREFIX}|\w+_API_KEY)", re.IGNORECASE)


def _parameters(given: Any) -> Any:
    with suppress(ValueError, TypeError):
        given = json.loads(given)
    if not isinstance(given, dict):
        raise ValueError('it must be a JSON object, such as {"temperature": 0}')
    if ours := given.keys() & {"model", "messages", "stream"}:
        raise ValueError(f"dejatap sets {min(ours)} itself")
    # No request can carry NaN.
    json.dumps(given, allow_nan=False)
    return given


Parameters = Annotated[dict[str, JsonValue], NoDecode, BeforeValidator(_parameters)]


class Saved(BaseModel):
    """What `dejatap setup` and the console keep, in a file that only its owner can read."""

    format: Literal[1] = 1
    model: str | None = None
    base_url: str | None = None
    language: Language | None = None
    keys: dict[str, str] = Field({}, repr=False)
    """By the address that each was given for, so that no other server is ever sent it."""
    alerts: dict[str, str] = Field({}, repr=False)
    """Apprise addresses, by name."""
    spelled: dict[str, dict[str, str]] = Field({}, repr=False)
    """For each schedule, the secrets that its task gave in the clear."""

    @classmethod
    def at(cls, home: Path) -> "Saved":
        path = home / "settings.json"
        try:
            return cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValidationError):
            raise SetupError(
                f"The saved settings in {path} cannot be read.",
                fix="Upgrade dejatap, or move the file away and run `dejatap setup`.",
            ) from None

    @classmethod
    @contextmanager
    def changing(cls, home: Path) -> Iterator["Saved"]:
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            with FileLock(home / "settings.lock"):
                yield (saved := cls.at(home))
                with tempfile.NamedTemporaryFile(dir=home, delete=False) as file:
                    file.write(saved.model_dump_json(indent=2).encode())
                Path(file.name).replace(home / "settings.json")
        except OSError as error:
            raise store_error(error, home / "settings.json") from None


def keep_private(path: Path) -> None:
    """Make the file if need be, for its owner alone, as are SQLite's companions to it."""
    if not path.exists():
        path.touch(0o600)
    for each in path.parent.glob(f"{path.name}*"):
        # A companion may vanish meanwhile, and another user's file is not ours to change.
        with suppress(FileNotFoundError, PermissionError):
            each.chmod(0o600)


def _data_folder() -> Path:
    return platformdirs.user_data_path("dejatap", False)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, extra="ignore", frozen=True
    )

    home: Path = Field(default_factory=_data_folder)
    language: Language = "auto"
    store: SecretStr | None = None
    store_timeout: float = Field(20, ge=1, le=3600)

    device: str | None = None
    channel: Literal["auto", "uiautomator2", "adb", "portal"] = "auto"
    phone_timeout: float = Field(20, gt=0)

    browser_path: str | None = None
    browser_headless: bool = True
    browser_viewport: str = Field("desktop", pattern=r"^(desktop|phone|[1-9]\d{2,3}x[1-9]\d{2,3})$")
    browser_profile: Path | None = None

    model: str | None = None
    planner_model: str | None = None
    reviewer_model: str | None = None
    model_parameters: Parameters = {}
    planner_model_parameters: Parameters = {}
    reviewer_model_parameters: Parameters = {}
    model_format: Literal["auto", "dejatap", "qwen3-vl", "autoglm"] = "auto"
    base_url: str | None = None
    api_key: SecretStr | None = None
    model_timeout: float = Field(120, gt=0)
    prompt_tokens: int = Field(6000, ge=1500)
    vision: Vision = "auto"
    ocr: bool = True

    learn: Literal["programs", "steps"] = "programs"

    max_steps: int = Field(100, ge=1)
    max_failures: int = Field(3, ge=1)
    max_seconds: float = Field(3600, gt=0)
    max_tokens: int = Field(1_000_000, ge=1)
    patience: float = Field(10, gt=0)

    screenshots: Literal["always", "explored", "never"] = "always"
    keep_runs: int = Field(500, ge=1)
    keep_days: float = Field(30, gt=0)

    temporal_address: str = "127.0.0.1:7233"
    temporal_namespace: str = "default"
    temporal_api_key: SecretStr | None = None
    temporal_tls: bool | None = None
    temporal_tls_ca: Path | None = None
    temporal_tls_cert: Path | None = None
    temporal_tls_key: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _over_the_saved(cls, given: dict[str, Any]) -> dict[str, Any]:
        saved = Saved.at(Path(str(given.get("home") or _data_folder())).expanduser())
        # The saved address is the saved model's, and no other's.
        its_own = given.get("model", saved.model) == saved.model
        names = {"language", "model", "base_url"} if its_own else {"language"}
        return saved.model_dump(include=names, exclude_none=True) | given

    @field_validator("home")
    @classmethod
    def _expand(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The library's own reader knows one encoding only.
        ours = {
            name[len(PREFIX) :].lower(): value
            for name, value in dotenv().items()
            if name.upper().startswith(PREFIX)
        }
        return init_settings, env_settings, InitSettingsSource(settings_cls, ours)

    @classmethod
    def load(cls, **given: Any) -> "Settings":
        """The settings in force, where each argument that is not None wins."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            why = first.get("ctx", {}).get("error") or first["msg"].lower()
            raise InputError(
                f"The setting {name} cannot be {first['input']!r}: {why}.",
                fix=f"Correct the flag, or {PREFIX}{name.upper()} in the environment or .env.",
            ) from None


def dotenv() -> dict[str, str]:
    """Every variable set in `.env` in the working folder, such as a provider's key."""
    path = Path(".env")
    if not path.is_file():
        return {}
    text = _WINDOWS_PATH.sub(lambda found: found[0].replace("\\", "\\\\"), read_text(path))
    values = {}
    for name, value, (source, first), _ in parse_stream(io.StringIO(text)):
        if name and value is not None:
            values[name] = value
        # The file may be another program's too, whose lines are not ours to refuse.
        elif ours := _OURS.match(source):
            line = first + ours[0].count("\n")
            raise InputError(
                f".env, line {line}: this cannot be read.",
                fix="Write NAME=value with a plain =, and close any quote.",
            )
    return {name: value for name, value in values.items() if value}


def read_text(path: Path) -> str:
    """A text file as an editor on any system saves it, with its line ends made `\\n`."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", fix="Check the path.") from None
    with suppress(UnicodeDecodeError):
        # A NUL is UTF-16 that PowerShell's >> has added to a file in another encoding.
        if "\0" not in (text := data.decode(json.detect_encoding(data))):
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path} is not Unicode text.", fix="Save it as UTF-8.")
