import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from dejatap.errors import InputError
from dejatap.screen import Bounds, pixels, states


def picture(*buttons, clock="9:41", cursor=None, score="1", ground="white", scale=1, fill="navy"):
    image = Image.new("RGB", (1080, 2400), ground)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(48)
    draw.text((30, 15), clock, fill="grey", font=font)
    draw.text((500, 300), score, fill="black", font=font)
    if cursor:
        draw.rectangle((cursor, 500, cursor + 4, 560), fill="black")
    for text, x, y in buttons:
        draw.rectangle((x - 120, y - 40, x + 120, y + 40), fill=fill)
        draw.text((x, y), text, fill="white", font=font, anchor="mm")
    saved = io.BytesIO()
    image.resize((int(1080 * scale), int(2400 * scale))).save(saved, "JPEG", quality=80)
    return saved.getvalue()


def test_clocks_and_cursors_are_no_change_but_a_digit_is():
    assert not pixels.changed(picture(), picture(clock="9:42", cursor=302))
    assert not pixels.changed(picture(cursor=302), picture(cursor=302, clock="10:00"))
    assert pixels.changed(picture(), picture(score="2"))


def test_a_forbidden_capture_is_black_and_a_dark_page_is_not():
    assert pixels.is_black(picture(ground="black"))
    assert not pixels.is_black(picture(("Pay", 500, 900), ground="black"))


def test_a_target_is_found_by_its_picture_after_moving_on_a_smaller_display():
    patch = pixels.patch_at(picture(("Start", 300, 900)), 300, 900)
    x, y = pixels.find_patch(picture(("Quit", 300, 900), ("Start", 701, 1502), scale=2 / 3), patch)
    assert abs(x - 467) < 8 and abs(y - 1001) < 8


@pytest.mark.parametrize(
    "buttons", [[], [("Quit", 300, 900)], [("Start", 300, 900), ("Start", 300, 1300)]]
)
def test_a_target_that_is_absent_or_twice_there_is_not_found(buttons):
    patch = pixels.patch_at(picture(("Start", 300, 900)), 300, 900)
    assert pixels.find_patch(picture(*buttons), patch) is None


def test_a_target_that_differs_by_one_digit_is_not_found():
    patch = pixels.patch_at(picture(("Pay 50", 300, 900)), 300, 900)
    assert pixels.find_patch(picture(("Pay 80", 300, 900)), patch) is None


def test_a_model_gets_a_small_jpeg_with_marks():
    marked = pixels.for_model(picture(), {7: Bounds(100, 1000, 500, 1200)}, longest=1200)
    image = Image.open(io.BytesIO(marked))
    red, green, _ = image.getpixel((51, 503))
    assert (image.format, image.size) == ("JPEG", (540, 1200)) and red > green + 100
    assert pixels.size(pixels.for_model(picture(), crop=Bounds(0, 0, 300, 200))) == (300, 200)


def test_a_blanked_area_keeps_nothing():
    area = Bounds(450, 280, 600, 380)
    cut = pixels.crop(pixels.blank(picture(), [area]), area)
    assert len(Image.open(io.BytesIO(cut)).getcolors()) == 1
    assert pixels.size(pixels.to_webp(cut)) == (150, 100)


def test_what_is_no_picture_is_refused():
    with pytest.raises(InputError, match="cannot be read"):
        pixels.size(b"screencap: permission denied")


def test_a_state_is_read_from_samples_and_an_unknown_look_is_no_state():
    def drawn(fill, y=900, scale=1):
        box = Bounds(*(round(n * scale) for n in (100, y - 60, 1000, y + 60)))
        return picture(("", 800, y), fill=fill, scale=scale), box

    known = {True: [states.sample(*drawn("navy"))], False: [states.sample(*drawn("silver"))]}
    assert states.state_of(*drawn("navy", y=1500, scale=2 / 3), known) is True
    assert states.state_of(*drawn("silver", y=600), known) is False
    assert states.state_of(*drawn("red"), known) is None
    assert states.state_of(*drawn("navy"), {1: known[True], 2: known[True]}) is None
