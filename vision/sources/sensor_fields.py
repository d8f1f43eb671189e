"""The fields of sensor readings: numbers as they are written, and names for the channels."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import BLUE, GREEN, RED
from cuberig.solver.model.legend import named_colour

HEX = re.compile(r"#[0-9a-f]{6}", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(([0-9]++\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|nan|inf)", re.IGNORECASE)
_BY_COLOUR = {RED: 0, GREEN: 1, BLUE: 2}
# Green is vert or verde in the Romance languages.
_BY_LETTER = {"r": 0, "g": 1, "v": 1, "b": 2}
_MOST_WORDS = 20_000


def bad_readings(cause: str, hint: str = "") -> ScanError:
    usual = "Give red, green and blue for each sticker, face by face and row by row."
    return ScanError("bad-readings", cause, hint=hint or usual)


def is_far_too_much(text: str) -> bool:
    return any(islice(re.finditer(r"\w+", text), _MOST_WORDS, None))


def numbers_in(cells: Iterable[str]) -> list[float]:
    """The numbers, and three for each hex colour. In a cell of its own, 1,5 is a decimal."""
    found: list[float] = []
    for cell in cells:
        plain = cell.replace(",", ".") if re.fullmatch(r"-?[0-9]+,[0-9]+", cell) else cell
        for word in re.split(r"[\s,;:=\"'()\[\]{}\ufeff]+", plain):
            if HEX.fullmatch(word):
                found += bytes.fromhex(word[1:])
            elif _NUMBER.fullmatch(word):
                found.append(float(word))
    return found


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def stated_order(names: Iterable[str]) -> list[int]:
    """How to index triples for RGB, if one word of these names, such as "BGR", says."""
    said = {word for word in words_in(" ".join(names)) if sorted(word) == sorted("rgb")}
    return list(map(said.pop().index, "rgb")) if len(said) == 1 else []


def channel_of(name: str) -> int | None:
    """0, 1 or 2 for a name with one channel among its words: "R", "raw_g" or "Blau (0-255)"."""
    words = words_in(name[:100])
    found = {_BY_LETTER.get(word, _of_colour(word)) for word in words} - {None}
    return found.pop() if len(found) == 1 and len(words) <= 4 else None


def _of_colour(word: str) -> int | None:
    colour = named_colour(word)
    return _BY_COLOUR.get(colour) if colour else None


def channel_columns(names: Sequence[str]) -> list[int]:
    """Where red, green and blue are, for each set of them. Empty if they are not named."""
    plain = {name.casefold() for name in names}

    def by_affix(name: str) -> int | None:
        """For names that differ only at one end, as "rawb" and "rawg" do, or REDVAL and BLUEVAL."""
        for marks in (("red", "green", "blue"), "rgb"):
            for channel, mark in enumerate(marks):
                if name.startswith(mark) and all(m + name[len(mark) :] in plain for m in marks):
                    return channel
                if name.endswith(mark) and all(name[: -len(mark)] + m in plain for m in marks):
                    return channel
        return None

    # The plainest names win, since "r" may be a row beside "red", and "r_std" a spread beside "r".
    readings: tuple[Callable[[str], int | None], ...] = (
        _of_colour,
        {"R": 0, "G": 1, "B": 2}.get,
        lambda name: {"r": 0, "g": 1, "b": 2}.get(name.casefold(), _of_colour(name)),
        channel_of,
        lambda name: by_affix(name.casefold()),
    )
    for reading in readings:
        channels = list(map(reading, names))
        found = [[n for n, each in enumerate(channels) if each == wanted] for wanted in range(3)]
        if found[0] and len(set(map(len, found))) == 1:
            return [n for triple in zip(*found, strict=True) for n in triple]
    return []
