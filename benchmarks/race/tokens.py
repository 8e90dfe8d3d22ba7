"""A request's prompt tokens, as GPT-4o would count them: o200k_base, and tiles for a picture."""

import base64
import io
import json
import math
import os
from collections.abc import Callable

from PIL import Image

from benchmarks.race.installing import vocabulary
from tests.support.endpoint import Request

Counter = Callable[[Request], tuple[int, int]]


def counter() -> Counter:
    """Gives the tokens of the text, tools and schemas included, and those of the pictures."""
    import tiktoken

    os.environ["TIKTOKEN_CACHE_DIR"] = str(vocabulary())
    encode = tiktoken.get_encoding("o200k_base").encode_ordinary

    def count(request: Request) -> tuple[int, int]:
        shapes = (each for each in (request.tools, request.schema) if each)
        texts = [request.text, *(json.dumps(each, ensure_ascii=False) for each in shapes)]
        return sum(len(encode(text)) for text in texts), sum(map(_picture, request.pictures))

    return count


def _picture(part: dict) -> int:
    """85, and 170 for each 512-pixel tile, once it fits in 2048 and its short side in 768."""
    data = base64.b64decode(part["image_url"]["url"].partition(",")[2])
    size = Image.open(io.BytesIO(data)).size
    scale = min(1, 2048 / max(size), 768 / min(size))
    return 85 + 170 * math.prod(math.ceil(round(side * scale) / 512) for side in size)
