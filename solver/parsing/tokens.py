"""Normalise typed text, split it into sticker symbols, and give each symbol its colour."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from cuberig.solver.model.colours import NAMED, WESTERN_SCHEME, Colour
from cuberig.solver.model.geometry import FACES

# Curly quotes, primes and accents, which NFKC leaves alone or takes apart.
_PRIMES = dict.fromkeys(map(ord, "\u2018\u2019\u201b\u2032\u2035\u00b4\u02b9\u02bc`"), "'")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\u00ad\ufe0f\x1a"))
_COMMENT = re.compile(r"(?:#|//).*")


def plain_lines(text: str) -> list[str]:
    """The lines, without comments or invisible marks, and with plain letters and primes."""
    text = unicodedata.normalize("NFKC", text.translate(_PRIMES | _INVISIBLE))
    return [_COMMENT.sub("", line).expandtabs() for line in text.splitlines()]


_SQUARES = {
    "\u2b1c": "white",
    "\u2b1b": "black",
    "\U0001f7e5": "red",
    "\U0001f7e6": "blue",
    "\U0001f7e7": "orange",
    "\U0001f7e8": "yellow",
    "\U0001f7e9": "green",
    "\U0001f7ea": "purple",
}
_WORD = re.compile(rf"[^\W_]+|[?{''.join(_SQUARES)}]")
_NAME = re.compile("|".join(NAMED), re.IGNORECASE | re.ASCII)
_UNKNOWN_RGB = (150, 150, 150)


class Symbol(NamedTuple):
    """One sticker as it was typed, in lower case, and the column where it starts."""

    text: str
    column: int


def find_symbols(lines: Sequence[str]) -> list[list[Symbol]]:
    """One cube's stickers, by line: a word each if the words are names, else a letter each."""
    words = [[Symbol(m[0].lower(), m.start()) for m in _WORD.finditer(line)] for line in lines]
    are_names = _are_names([word.text for line in words for word in line], NAMED)
    return [[part for word in line for part in _split(word, are_names)] for line in words]


def count_symbols(lines: Sequence[str]) -> list[int]:
    """How many stickers each line has, in a file of any number of cubes."""
    words = [[word.lower() for word in _WORD.findall(line)] for line in lines]
    names = {*NAMED, *_own_names(Counter(word for line in words for word in line))}
    counts = []
    for line in words:
        are_names = _are_names(line, names)
        counts.append(sum(len(_split(Symbol(word, 0), are_names)) for word in line))
    return counts


def _are_names(words: Sequence[str], known: Container[str]) -> bool:
    # Too many words to be groups of sticker letters must be names, in whatever language.
    many = len(words) > 45 or sum(word in known for word in words) > len(words) / 2
    return many and sum(len(word) > 1 for word in words) > len(words) / 2


def _own_names(words: Counter[str]) -> list[str]:
    """Colour names in any language: six words that fill the file and use over six letters."""
    commonest = dict(words.most_common(6))
    fills_file = sum(commonest.values()) > max(45, 0.8 * words.total())
    return list(commonest) if fills_file and len(set("".join(commonest))) > 6 else []


def _split(word: Symbol, are_names: bool) -> list[Symbol]:
    if word.text in _SQUARES:
        return [Symbol(_SQUARES[word.text], word.column)]
    if not _NAME.sub("", word.text):
        return [Symbol(m[0], word.column + m.start()) for m in _NAME.finditer(word.text)]
    if are_names:
        return [word]
    return [Symbol(letter, word.column + offset) for offset, letter in enumerate(word.text)]


def colours_of(symbols: Sequence[str]) -> list[Colour]:
    """Each symbol's colour: names and initials as given, and face letters in the Western scheme.

    Anything else, such as digits, keeps the user's own symbol as its name.
    """
    ranked = [symbol for symbol, _ in Counter(symbols).most_common()]
    names = [NAMED[symbol] for symbol in ranked if symbol in NAMED]
    known = _letter_meanings(set(ranked[:6]), names) | NAMED
    spare = [
        c.rgb for c in WESTERN_SCHEME if c.rgb not in {known[s].rgb for s in ranked if s in known}
    ]
    for symbol in ranked:
        if symbol not in known:
            name = symbol if len(symbol) > 1 else f"colour {symbol.upper()}"
            known[symbol] = Colour(name, symbol[0].upper(), spare.pop(0) if spare else _UNKNOWN_RGB)
    return [known[symbol] for symbol in symbols]


def _letter_meanings(commonest: set[str], names: Sequence[Colour]) -> dict[str, Colour]:
    by_face = {
        face.lower(): colour._replace(letter=face.value)
        for face, colour in zip(FACES, WESTERN_SCHEME, strict=True)
    }
    if commonest <= set(by_face):
        return by_face
    by_initial = {colour.letter.lower(): colour for colour in WESTERN_SCHEME}
    # Other languages use some of the same initials for other colours: G is gelb in German.
    if not names and len(commonest - set(by_initial)) > 1:
        return {}
    # Beside "blue" and "black", a lone B means neither.
    unclear = {colour.name[0] for colour in names if colour not in WESTERN_SCHEME}
    return {letter: colour for letter, colour in by_initial.items() if letter not in unclear}
