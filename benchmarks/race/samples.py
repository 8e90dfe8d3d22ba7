"""One run of one task in one lane, and the file that keeps a race's runs."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

FORMAT = 1


@dataclass(frozen=True)
class Sample:
    lane: str
    steps: int
    delay: float | None
    """The model's seconds for each call. None in a lane that has no model."""
    hazard: str
    outcome: Literal["right", "stopped", "wrong"]
    """Wrong is a false claim of success, or a lasting change that was not asked for."""
    stopped: str
    seconds: float
    calls: int
    """Both up to the result. The tokens include those of learning, which follows it."""
    text_tokens: int
    image_tokens: int
    megabytes: float
    """The peak of the lane's process so far."""

    @property
    def tokens(self) -> int:
        return self.text_tokens + self.image_tokens


def save(samples: Sequence[Sample], path: Path) -> None:
    lines = ",\n".join(json.dumps(asdict(each), ensure_ascii=False) for each in samples)
    path.write_text(f'{{"format": {FORMAT}, "samples": [\n{lines}\n]}}\n', encoding="utf-8")


def load(path: Path) -> list[Sample]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] == FORMAT:
            return [Sample(**each) for each in stored["samples"]]
    except (OSError, ValueError, LookupError, TypeError):
        pass
    sys.exit(f"{path} holds no samples of format {FORMAT}. Run the race with --save.")
