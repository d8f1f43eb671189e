"""Read Singmaster notation, with repeats, commutators and conjugates."""

import re
from dataclasses import dataclass, field

from cuberig.common.errors import InputError
from cuberig.solver.model.geometry import FACES, TWO
from cuberig.solver.model.moves import OUTER, Move, Moves, invert
from cuberig.solver.parsing.tokens import piece_names, plain_lines

MOST_MOVES = 100_000
MOST_DEPTH = 1000
_MOST_CHARACTERS = 10 * MOST_MOVES

_TOKEN = re.compile(
    r"""[\s.]+
      | (?P<mark>[(\[,:;])
      | (?: (?P<layer>[URFDLB]w | [URFDLBMESXYZ]) | (?P<close>[)\]]) )
        (?P<before>['i]?) (?: [*^](?=[0-9]) )? (?P<count>[0-9]{0,6}) (?P<after>['i]?)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_POWER_OF_MINUS_ONE = re.compile(r"\^?[-\u2212]1(?![0-9])")
# What timers put before a scramble, and solvers after a solution: "1." and "(21f*)".
_HEADING = re.compile(
    r"\A\s*(?:(?:scramble|solution|moves)[ 0-9]*:|[0-9]+[.):](?=\s))", re.IGNORECASE
)
_UNIT = r"[fhqs]|(?i:[hfqse]tm|moves?|turns?)"
_LENGTH = re.compile(rf"\(([0-9]{{1,6}}) ?({_UNIT})?\*?(?:, ?[0-9]+ ?(?:{_UNIT})\*?)*\)[\s.]*\Z")
_CLOSING = {"(": ")", "[": "]"}


@dataclass
class _Group:
    """An open bracket. In a square one, `first` holds the moves before its comma or colon."""

    closing: str = ""
    moves: list[Move] = field(default_factory=list)
    separator: str = ""
    first: Moves = ()

    def expanded(self) -> Moves:
        """[A: B] is A B A', and [A, B] is A B A' B'."""
        undone = invert(self.moves) if self.separator == "," else ()
        return (*self.first, *self.moves, *invert(self.first), *undone)


def parse_moves(text: str) -> Moves:
    """Read moves such as "R U2 F' Rw M x (R U)3 [R, U]". As is customary, r is the wide turn Rw."""
    if len(text) > _MOST_CHARACTERS:
        raise _too_many()
    text = _POWER_OF_MINUS_ONE.sub("'", _HEADING.sub("", " ".join(plain_lines(text))))
    if piece_names(text):
        cause = "This is a list of pieces, not of moves."
        raise InputError("bad-moves", cause, hint="Give it as the cube's state.")
    if repeat := re.search(r"[)\]]x([0-9]{1,6})", text):
        cause = f"x{repeat[1]} straight after a bracket could be a repeat or a rotation."
        hint = f"Write (...){repeat[1]} to repeat, or put a space before the rotation."
        raise InputError("bad-moves", cause, hint=hint)
    length = _LENGTH.search(text)
    text = text[: length.start()] if length else text
    moves = _parsed(text)
    _refuse_if_case_is_unclear(text)
    is_counted = length and str(length[2]).lower() in ("f", "htm", "ftm")
    are_turns = all(move.depths == OUTER for move in moves)
    if length and is_counted and are_turns and int(length[1]) != len(moves):
        cause = f"There are {len(moves)} moves, but they end with {length[0].strip()}."
        raise InputError("bad-moves", cause, hint="Copy them all, or leave the count out.")
    return moves


def looks_like_moves(text: str) -> bool:
    """Whether it reads as moves, and is no word or list of stickers that merely could."""
    try:
        count = len(parse_moves(text))
    except InputError:
        return False
    text = _LENGTH.sub("", _HEADING.sub("", " ".join(plain_lines(text))))
    runs = [len(word.rstrip("wi")) for word in re.findall("[a-zA-Z]+", text)]
    if re.search(r"'|[A-Z][23i]", text):
        return count > 0 and max(runs) < 6
    # Bare face letters, in any number like a cube's, are stickers.
    is_2x2 = abs(len(runs) - TWO.count) <= 1 and set(FACES) <= set(text)
    return count > 0 and len(runs) < 30 and not is_2x2 and max(runs) == 1


def _parsed(text: str) -> Moves:
    groups, position = [_Group()], 0
    while position < len(text):
        token, group = _TOKEN.match(text, position), groups[-1]
        if token is None or (token["before"] and token["after"]):
            raise _unreadable(text, position)
        if (mark := token["mark"]) in _CLOSING:
            groups.append(_Group(_CLOSING[mark]))
        elif mark and group.closing == "]":
            if group.separator or not group.moves or mark == ";":
                raise _unclear_bracket()
            group.separator, group.first, group.moves = mark, tuple(group.moves), []
        elif mark == ":":
            raise _unreadable(text, position)
        elif token["count"] is not None:
            count = int(token["count"] or 1)
            if token["layer"] and count in (1, 2, 3):
                moves: Moves = (Move(_layer(token["layer"]), count),)
                count = 1
            elif token["close"] != group.closing:
                raise _unreadable(text, position)
            # One move in square brackets is an old way to write a rotation.
            elif group.closing == "]" and len(group.moves) < (1 if group.separator else 2):
                raise _unclear_bracket()
            else:
                moves = groups.pop().expanded()
            if len(groups[-1].moves) + len(moves) * count > MOST_MOVES:
                raise _too_many()
            groups[-1].moves += (
                invert(moves) if token["before"] or token["after"] else moves
            ) * count
        if len(groups) > MOST_DEPTH:
            cause = f"The brackets are nested over {MOST_DEPTH:,} deep."
            raise InputError("bad-moves", cause, hint="Write the moves out.")
        position = token.end()
    if len(groups) > 1:
        cause = "The moves open a bracket and never close it."
        raise InputError("bad-moves", cause, hint=f"Add the {groups[-1].closing!r}.")
    return tuple(groups[0].moves)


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


def _too_many() -> InputError:
    hint = f"Give at most {MOST_MOVES:,} moves."
    return InputError("bad-moves", "There are too many moves.", hint=hint)


def _unclear_bracket() -> InputError:
    cause = "Square brackets must hold a commutator, [A, B], or a conjugate, [A: B]."
    hint = "Write a plain list of moves without them, and a rotation as x, y or z."
    return InputError("bad-moves", cause, hint=hint)


def _unreadable(text: str, position: int) -> InputError:
    earlier = text[:position].split(" ")
    word = earlier[-1] + text[position:].partition(" ")[0]
    number = sum(map(bool, earlier[:-1])) + 1
    return InputError(
        "bad-moves",
        f"Cannot read move {number}, {word[:20]!r}.",
        hint="Write a face (U R F D L B), a slice (M E S), a wide turn (Rw) or a rotation (x y z), "
        "then nothing, 2 or '.",
    )
