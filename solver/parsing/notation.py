"""Read Singmaster notation."""

import re

from cuberig.common.errors import InputError
from cuberig.solver.model.moves import Move, Moves, invert
from cuberig.solver.parsing.tokens import plain_lines

MOST_MOVES = 100_000

_TOKEN = re.compile(
    r"""[\s,;.]+
      | (?P<open>\()
      | (?: (?P<layer>[URFDLB]w | [URFDLBMESXYZ]) | \) )
        (?P<before>'?) (?P<count>[0-9]{0,6}) (?P<after>'?)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def parse_moves(text: str) -> Moves:
    """Read moves such as "R U2 F' Rw M x (R U)3". As is customary, r is the wide turn Rw."""
    text = " ".join(plain_lines(text))
    groups: list[list[Move]] = [[]]
    position = 0
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None or (token["before"] and token["after"]):
            raise _unreadable(text, position)
        if token["open"]:
            groups.append([])
        elif token["count"] is not None:
            count, backwards = int(token["count"] or 1), token["before"] or token["after"]
            if token["layer"] and count in (1, 2, 3):
                moves, count = [Move(_layer(token["layer"]), count)], 1
            elif not token["layer"] and len(groups) > 1:
                moves = groups.pop()
            else:
                raise _unreadable(text, position)
            if len(groups[-1]) + len(moves) * count > MOST_MOVES:
                hint = f"Give at most {MOST_MOVES:,} moves."
                raise InputError("bad-moves", "There are too many moves.", hint=hint)
            groups[-1] += (invert(moves) if backwards else moves) * count
        position = token.end()
    if len(groups) > 1:
        cause = "The moves open a bracket and never close it."
        raise InputError("bad-moves", cause, hint="Add the ')'.")
    _refuse_if_case_is_unclear(text)
    return tuple(groups[0])


def _layer(letters: str) -> str:
    first = letters[0].upper()
    if first in "XYZ":
        return first.lower()
    return f"{first}w" if first in "URFDLB" and letters != first else first


def _refuse_if_case_is_unclear(text: str) -> None:
    # A whole scramble in lower case is as likely to mean face turns as wide turns.
    if text.islower() and len(re.findall(r"[urfdlb](?!w)", text)) >= 3:
        cause = "Every move is in lower case, which could mean face turns or wide turns."
        hint = "Write R U F for face turns, or Rw Uw Fw for wide turns."
        raise InputError("bad-moves", cause, hint=hint)


def _unreadable(text: str, position: int) -> InputError:
    earlier = text[:position].split(" ")
    word = earlier[-1] + text[position:].split(" ")[0]
    number = sum(map(bool, earlier[:-1])) + 1
    return InputError(
        "bad-moves",
        f"Cannot read move {number}, {word[:20]!r}.",
        hint="Write a face (U R F D L B), a slice (M E S), a wide turn (Rw) or a rotation (x y z), "
        "then nothing, 2 or '.",
    )
