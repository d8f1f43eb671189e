"""RGB values for drawing a puzzle's colours."""

from collections.abc import Sequence
from colorsys import hsv_to_rgb

from cuberig.solver.model.colours import NAMED, RGB

_KNOWN = {
    word: colour.rgb
    for colour in NAMED.values()
    for word in (colour.name, colour.letter.casefold())
    if len(word) > 1 or colour.name.startswith(word) or word == "k"
}
_UNKNOWN = (110, 110, 110)
_GOLDEN_RATIO = 0.618


def paints(colours: Sequence[str]) -> dict[str, RGB]:
    """Names and their initials get their own colour, and numbers a spread of hues.

    Any other word is grey, since "rouge" in green would mislead.
    """
    found = {}
    for number, colour in enumerate(colours):
        red, green, blue = hsv_to_rgb(number * _GOLDEN_RATIO % 1, 0.75, 240 - 45 * (number % 3))
        spread = (round(red), round(green), round(blue))
        is_word = len(colour) > 1 and not any(map(str.isdigit, colour))
        found[colour] = _KNOWN.get(colour.casefold(), _UNKNOWN if is_word else spread)
    return found
