"""For scripted models that answer with points: where something is, in thousandths of the screen."""

import base64
import io
import tempfile
from contextlib import closing

import numpy as np
from PIL import Image, ImageColor

from dejatap.devices import open_device
from dejatap.settings import Settings
from tests.support.handling import element


def pictures_in(request):
    urls = (part["image_url"]["url"] for part in request.pictures)
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def patch_of(colour, request):
    """The middle of what has this colour in the picture that the model was sent."""
    dots = np.asarray(pictures_in(request)[0].convert("RGB"), int)
    rows, columns = np.nonzero(abs(dots - ImageColor.getrgb(colour)).sum(axis=2) < 20)
    height, width, _ = dots.shape
    return [int(np.median(columns) * 1000 / width), int(np.median(rows) * 1000 / height)]


def point_of(phone, **signals):
    """Read from the phone's tree, which such a model is never shown."""
    with (
        tempfile.TemporaryDirectory() as home,
        closing(open_device(phone.address, Settings(home=home))) as device,
    ):
        x, y = element(device, **signals).bounds.centre
        width, height = device.read().size
    return [x * 1000 // width, y * 1000 // height]
