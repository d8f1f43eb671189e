"""Normalise typed text, split it into sticker symbols, and give each symbol its colour."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from cuberig.common.errors import InputError
from cuberig.solver.model.colours import NAMED, Colour
from cuberig.solver.model.legend import SHADE, SHADE_AFTER, legend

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
# In the scripts of India and Thailand these are parts of words, though not letters.
_VOWEL_SIGNS = "[\u0900-\u0963\u0980-\u0e4e]"
_LETTERS = rf"(?:[^\W_]|{_VOWEL_SIGNS})+"
_WORD = re.compile(
    rf"(?:\b(?:{SHADE})[ _-])?{_LETTERS}(?:[ _-](?:{SHADE_AFTER})\b)?|[?{''.join(_SQUARES)}]",
    re.IGNORECASE,
)
_NAME = re.compile("|".join(NAMED), re.IGNORECASE | re.ASCII)
_PIECE = re.compile(r"(?!.*([UD].*[UD]|[RL].*[RL]|[FB].*[FB]))[URFDLB]{2,3}")
# Far more than any way of writing one cube needs.
MOST_CHARACTERS = 20_000


class Symbol(NamedTuple):
    """One sticker as it was typed, and the column where it starts."""

    text: str
    column: int


def too_long(what: str) -> InputError:
    cause = f"{what} has over {MOST_CHARACTERS:,} characters, and a cube has at most 54 stickers."
    return InputError("sticker-count", cause, hint="Check that it is the right text.")


def piece_names(text: str) -> list[str]:
    """The edges and corners in "UF UR ... DLB DBR", give or take a few. Empty for other text."""
    # A prime stays with its word, unless it is one of a pair of quotes.
    names = re.findall(r"\w+'?", re.sub(r"EDGES|CORNERS|'(\w+)'", r" \1 ", text[:1000].upper()))
    pieces = {name for name in names if _PIECE.fullmatch(name)}
    return names if len(pieces) >= max(7, 0.85 * len(names)) else []


def find_symbols(lines: Sequence[str]) -> list[list[Symbol]]:
    """One cube's stickers, by line: a word each if the words are names, else a letter each."""
    words = [list(_WORD.finditer(line)) for line in lines]
    are_names = _are_names([word[0] for line in words for word in line], NAMED)
    return [[part for word in line for part in _symbols_in(word, are_names)] for line in words]


def count_symbols(lines: Sequence[str]) -> list[int]:
    """How many stickers each line has, in a file of any number of cubes."""

    def words_of(line: str) -> list[str]:
        return _WORD.findall(line.lower())

    names = {*NAMED, *_own_names(Counter(word for line in lines for word in words_of(line)))}
    counts = []
    for words in map(words_of, lines):
        are_names = _are_names(words, names)
        counts.append(sum(len(_split(word, are_names)) for word in words))
    return counts


def _are_names(words: Sequence[str], known: Container[str]) -> bool:
    # Too many words to be groups of sticker letters must be names, in whatever language.
    fills_a_2x2 = 22 <= len(words) <= 26 and len(set(map(str.lower, words))) <= 7
    many = (
        len(words) > 45
        or fills_a_2x2
        or sum(word.lower() in known for word in words) > len(words) / 2
    )
    return many and sum(len(word) > 1 for word in words) > len(words) / 2


def _own_names(words: Counter[str]) -> list[str]:
    """Colour names in any language: six words that fill the file and use over six letters."""
    commonest = dict(words.most_common(6))
    fills_file = sum(commonest.values()) > max(21, 0.8 * words.total())
    return list(commonest) if fills_file and len(set("".join(commonest))) > 6 else []


def _split(word: str, are_names: bool) -> Sequence[str]:
    if not _NAME.sub("", word):
        return _NAME.findall(word)
    return [word] if are_names or " " in word else word


def _symbols_in(word: re.Match[str], are_names: bool) -> Iterator[Symbol]:
    column = word.start()
    for part in _split(word[0], are_names):
        yield Symbol(_SQUARES.get(part, part), column)
        column += len(part)


def colours_of(symbols: Sequence[str]) -> list[Colour]:
    """Each symbol's colour. Case is ignored, unless it takes case to make six colours."""

    def kinds(spellings: Sequence[str]) -> int:
        return sum(count > len(symbols) // 12 for count in Counter(spellings).values())

    folded = [symbol.lower() if len(symbol) > 1 else symbol.upper() for symbol in symbols]
    spellings = symbols if kinds(folded) < 6 == kinds(symbols) else folded
    found = legend([spelling for spelling, _ in Counter(spellings).most_common()], 6)
    return [found[spelling] for spelling in spellings]
