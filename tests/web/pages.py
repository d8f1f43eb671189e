"""Do and read things on the page as a person would."""

import io
import re

from PIL import Image
from playwright.sync_api import expect

from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.cube import Cube
from tests.solver.model.test_telling import look
from tests.web.boards import held_as_told

_BY_RGB = {colour.rgb: colour for colour in WESTERN_SCHEME}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()


def type_moves(page, moves):
    go_to(page, "Cube")
    before = drawn_cube(page)
    page.locator("#typed-card").evaluate("card => card.open = true")
    page.get_by_label("Moves or stickers").fill(moves)
    press(page, "Make these moves")
    wait_until(page, lambda: drawn_cube(page) != before)


def watch_stream(page, url):
    page.get_by_role("combobox", name="Which camera").select_option("host")
    page.get_by_role("textbox", name="the stream's address").fill(url)
    press(page, "Start camera")


def tab_to(page, locator):
    """Reach a control with the keyboard alone."""
    expect(locator).to_be_visible()
    for _ in range(60):
        if locator.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never came to {locator}")


def colours_of(stickers):
    """A 3D cube's are put in the order of their numbers."""
    styles = stickers.evaluate_all(
        """all => all
            .sort((one, other) => one.dataset.number - other.dataset.number || 0)
            .map(one => getComputedStyle(one).backgroundColor)"""
    )
    return tuple(_BY_RGB.get(tuple(map(int, re.findall(r"\d+", style)))) for style in styles)


def drawn_cube(page, scene="#cube-scene"):
    stickers = page.locator(f"{scene} .sticker")
    expect(stickers).not_to_have_count(0)
    colours = colours_of(stickers)
    return Cube.from_colours(colours) if all(colours) else None


def is_grey(page, scene):
    return colours_of(page.locator(f"{scene} .sticker")) == (None,) * 54


def answer(page, choice, twice=False):
    """Answer the rig's question, and wait for it to be taken."""
    expect(page.locator("#answers")).to_have_attribute("aria-disabled", "false")
    control = page.get_by_role("button", name=choice, exact=True).element_handle()
    control.click(click_count=1 + twice)
    if control.get_attribute("data-repeats") is None:
        control.wait_for_element_state("hidden")


def tell_apart(page, widget, cube):
    """Answer from this cube until one net is left, which must be its own. Returns the count."""
    for count in range(10):
        words = page.locator(f"{widget} p").element_handle()
        if "should look like this" in words.inner_text():
            held = held_as_told(cube, words.inner_text())
            assert colours_of(page.locator(f"{widget} .net .sticker")) == held.colours
            return count
        press(page, look(cube, words.inner_text()).name.capitalize())
        words.wait_for_element_state("hidden")
    raise AssertionError("the questions never ended")


def centres_on_screen(page):
    """Where each sticker of the Cube view is drawn, by its number."""
    return dict(
        page.locator("#cube-scene .sticker").evaluate_all(
            """all => all.map(one => {
                const { x, y, width, height } = one.getBoundingClientRect();
                return [Number(one.dataset.number), [x + width / 2, y + height / 2]];
            })"""
        )
    )


def pixels_of_stickers(page, numbers):
    """The colour nearest to what a screenshot shows in the middle of each of these stickers."""
    centres = centres_on_screen(page)
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return tuple(nearest_colour(picture.getpixel(tuple(map(round, centres[n])))) for n in numbers)


def nearest_colour(pixel):
    return min(
        WESTERN_SCHEME, key=lambda c: sum(abs(a - b) for a, b in zip(c.rgb, pixel, strict=True))
    )


def wait_until(page, condition):
    for _ in range(200):
        if condition():
            return
        page.wait_for_timeout(150)
    raise AssertionError("the page never came to the state that was expected")
