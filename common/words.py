"""Small helpers for writing sentences."""

from collections.abc import Iterable
from difflib import get_close_matches


def listed(items: Iterable[object], last: str = "and") -> str:
    """Join items as a sentence does: "a, b and c"."""
    words = [str(item) for item in items]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append that offers the nearest known word, or nothing."""
    return "".join(f" Did you mean {match!r}?" for match in get_close_matches(word, list(known), 1))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
