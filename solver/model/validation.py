"""Check that stickers make a solvable cube, and suggest the likely mistake if they do not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations
from typing import NamedTuple

from cuberig.common.errors import Hint, InputError, Remedy
from cuberig.common.words import listed
from cuberig.solver.model.colours import Colour, Scheme
from cuberig.solver.model.cube import Cube, lettered, real_pieces, scheme_of
from cuberig.solver.model.face_order import ACROSS_THE_NET, STANDARD, arrange, layout_of
from cuberig.solver.model.geometry import FACES, Face, shape_of
from cuberig.solver.model.pieces import EDGES, ORBITS_OF, Cubie, Orbit, parity


class Fault(NamedTuple):
    """One reason why a cube is illegal. `stickers` is empty if it belongs to the whole cube."""

    code: str
    message: str
    stickers: tuple[int, ...] = ()
    hint: str = ""


def is_legal(colours: Sequence[Colour]) -> bool:
    return not any(find_faults(colours))


def find_faults(colours: Sequence[Colour]) -> Iterator[Fault]:
    """Every reason why these stickers, in URFDLB order, cannot be solved."""
    yield from _count_faults(colours)
    # Pieces are identified by the colours of the faces, so without those they cannot be checked.
    yield from (clashes := list(_centre_faults(colours)))
    if clashes or len(set(colours)) < 6:
        return
    scheme, orbits = scheme_of(colours), ORBITS_OF[shape_of(colours)]
    facelets, corners = lettered(colours, scheme), orbits[0]
    complete: dict[Orbit, list[Cubie]] = {}
    for orbit in orbits:
        found = orbit.read(facelets)
        faults = list(_piece_faults(orbit, found, colours, scheme))
        yield from faults
        if not faults:
            complete[orbit] = [cubie for cubie in found if cubie]
    if twist := corners.total_orientation(complete.get(corners, [])):
        yield Fault(
            "twisted-corner",
            "One corner is twisted. Which one cannot be known, since twisting any corner back "
            "would do.",
            hint="Check the corners; if they are right, twist any one in place, a third of a turn "
            + ("anticlockwise." if twist == 1 else "clockwise."),
        )
    if EDGES.total_orientation(complete.get(EDGES, [])):
        yield Fault(
            "flipped-edge",
            "One edge is flipped. Which one cannot be known, since flipping any edge back "
            "would do.",
            hint="Check the edges; if they are right, take any one out and put it back the other "
            "way round.",
        )
    if len(complete) == 2 and parity(complete[corners]) != parity(complete[EDGES]):
        yield Fault(
            "swapped-pieces",
            "Two pieces are swapped. Which two cannot be known.",
            hint="Check look-alike colours such as red and orange; if they are right, take any two "
            "edges out and exchange them.",
        )


def _count_faults(colours: Sequence[Colour]) -> Iterator[Fault]:
    counts, cells = Counter(colours), shape_of(colours).cells
    if wrong := [f"{count} of {colour}" for colour, count in counts.items() if count != cells]:
        strays = set(counts) - {colour for colour, _ in counts.most_common(6)}
        yield Fault(
            "colour-count",
            f"A cube has {cells} stickers of each of 6 colours, but this has {listed(wrong)}.",
            tuple(n for n, colour in enumerate(colours) if colour in strays),
        )


def _centre_faults(colours: Sequence[Colour]) -> Iterator[Fault]:
    shape = shape_of(colours)
    for colour in dict.fromkeys(colours[centre] for centre in shape.centres):
        centres = tuple(centre for centre in shape.centres if colours[centre] == colour)
        if len(centres) > 1:
            faces = listed(shape.stickers[centre].face for centre in centres)
            message = f"The centres of {faces} are the same, {colour}."
            yield Fault("repeated-centre", message, centres)


def _piece_faults(
    orbit: Orbit, found: Sequence[Cubie | None], colours: Sequence[Colour], scheme: Scheme
) -> Iterator[Fault]:
    def colour_names(stickers: Sequence[int]) -> str:
        return "-".join(colours[sticker].name for sticker in stickers)

    def piece_colours(piece: int) -> str:
        return "-".join(scheme[Face(letter).number].name for letter in orbit.names[piece])

    slots_of: dict[int, list[int]] = {piece: [] for piece in range(len(found))}
    for slot, cubie in enumerate(found):
        if cubie:
            slots_of[cubie.piece].append(slot)
            continue
        stickers = orbit.slots[slot]
        mirrored = lettered([colours[n] for n in reversed(stickers)], scheme) in orbit.by_letters
        reason = "its colours go round the wrong way" if mirrored else "no piece has those colours"
        message = f"The {orbit.word} at {orbit.names[slot]} is {colour_names(stickers)}: {reason}."
        yield Fault("impossible-piece", message, stickers)
    for piece, slots in slots_of.items():
        if len(slots) > 1:
            where = listed(orbit.names[slot] for slot in slots)
            yield Fault(
                "repeated-piece",
                f"The {piece_colours(piece)} {orbit.word} appears more than once, at {where}.",
                tuple(sticker for slot in slots for sticker in orbit.slots[slot]),
            )
    if missing := [piece_colours(piece) for piece, slots in slots_of.items() if not slots]:
        yield Fault("missing-piece", f"There is no {listed(missing, 'or')} {orbit.word}.")


# With more possible repairs than this, none is likely.
MOST_SUGGESTIONS = 3
# By two exchanged stickers.
_PIECES_SPOILT = 2
_COMMON_ORDERS = (STANDARD, "ULFRBD", ACROSS_THE_NET, "UFRBLD", "FRBLUD", "UDFBLR", "UDLRFB")


class Suggestion(NamedTuple):
    """A change that would make the cube legal, and how to make it if that needs saying."""

    message: str
    stickers: tuple[int, ...] = ()
    hint: Hint | None = None


def suggest_orders(typed: Sequence[Colour], pieces: int | None = None) -> list[Suggestion]:
    """Other ways to read the stickers, as they were typed, that give a legal cube.

    With `pieces`, ways that give at least that many real pieces, so that one more fault is allowed.
    """

    def fits(order: str) -> bool:
        colours = arrange(typed, layout_of(order, shape_of(typed)))
        return is_legal(colours) if pieces is None else _real_pieces(colours) >= pieces

    verdict = "It is legal" if pieces is None else "It has far fewer faults"
    for orders in (_COMMON_ORDERS, map("".join, permutations(STANDARD))):
        if found := list(islice(filter(fits, orders), MOST_SUGGESTIONS)):
            return [_in_order(verdict, order) for order in found]
    return []


def _real_pieces(colours: Sequence[Colour]) -> int:
    return real_pieces(lettered(colours, scheme_of(colours)))


def _in_order(verdict: str, order: str) -> Suggestion:
    how = "when read across the net, row by row" if order == ACROSS_THE_NET else f"in {order} order"
    return Suggestion(f"{verdict} {how}.", hint=Remedy.GIVE_ORDER.given(order=order))


def suggest_repairs(colours: Sequence[Colour]) -> list[Suggestion]:
    """The simplest kind of change that gives a legal cube, if it gives only a few."""
    for changes in (_recolourings, _face_rotations, _exchanges):
        legal = (suggestion for changed, suggestion in changes(colours) if is_legal(changed))
        if found := list(islice(legal, MOST_SUGGESTIONS + 1)):
            return found if len(found) <= MOST_SUGGESTIONS else []
    return []


_Change = tuple[list[Colour], Suggestion]


def _recolourings(colours: Sequence[Colour]) -> Iterator[_Change]:
    """Each way to change one or two stickers from a surplus colour to a missing one."""
    counts, cells = Counter(colours), shape_of(colours).cells
    six = dict(counts.most_common(6))
    short = [colour for colour, count in six.items() for _ in range(cells - count)]
    spare = [n for n, colour in enumerate(colours) if colour not in six or counts[colour] > cells]
    if len(six) < 6 or len(short) not in (1, 2):
        return
    for stickers in combinations(spare, len(short)):
        for new_colours in dict.fromkeys(permutations(short)):
            yield _recoloured(colours, dict(zip(stickers, new_colours, strict=True)))


def _exchanges(colours: Sequence[Colour]) -> Iterator[_Change]:
    if set(Counter(colours).values()) != {shape_of(colours).cells}:
        return
    for a, b in combinations(range(len(colours)), 2):
        if colours[a] != colours[b]:
            yield _recoloured(colours, {a: colours[b], b: colours[a]})


def _recoloured(colours: Sequence[Colour], new_colours: dict[int, Colour]) -> _Change:
    describe = shape_of(colours).describe
    words = [f"{describe(n)} is {new}, not {colours[n]}" for n, new in new_colours.items()]
    return (
        [new_colours.get(n, colour) for n, colour in enumerate(colours)],
        Suggestion(f"It is legal if {', and '.join(words)}.", tuple(new_colours)),
    )


def _face_rotations(colours: Sequence[Colour]) -> Iterator[_Change]:
    amounts = {1: "a quarter turn clockwise", 2: "half a turn", 3: "a quarter turn anticlockwise"}
    shape = shape_of(colours)
    for face in FACES:
        stickers = shape.on(face)
        for quarters, amount in amounts.items():
            changed = list(colours)
            for sticker, cell in zip(stickers, shape.rotated_face(quarters), strict=True):
                changed[sticker] = colours[stickers[cell]]
            message = f"It is legal if the {face} face is rotated {amount}."
            hint = f"Read that face with {face.above} along its top."
            yield changed, Suggestion(message, tuple(stickers), hint)


class IllegalCubeError(InputError):
    """An unsolvable cube. `stickers` are those of the likely fix, or else of every fault."""

    def __init__(
        self, colours: Sequence[Colour], faults: Sequence[Fault], suggestions: Sequence[Suggestion]
    ) -> None:
        self.colours = tuple(colours)
        self.faults = tuple(faults)
        self.suggestions = tuple(suggestions)
        suspects = [n for suggestion in suggestions for n in suggestion.stickers]
        marked = suspects or [n for fault in faults for n in fault.stickers]
        lines = ["This cube cannot be solved.", *(f"- {fault.message}" for fault in faults)]
        super().__init__("illegal-cube", "\n".join(lines), marked)
        self.add_hints(*(fault.hint for fault in faults))
        for suggestion in suggestions:
            self.add_hints(suggestion.message, suggestion.hint)
        if marked and not suggestions:
            self.add_hints("Check those stickers on the cube, and how each face was held.")


def validate(colours: Sequence[Colour], typed: Sequence[Colour] | None = None) -> Cube:
    """The cube with these stickers, or `IllegalCubeError`. Nothing is ever repaired.

    `typed` is the same stickers in the order the user listed them, if that order may be wrong.
    """
    faults = list(find_faults(colours))
    if not faults:
        return Cube.from_colours(colours)
    suggestions: list[Suggestion] = []
    # Where every piece is real, any number of changes would do, so none is offered.
    if any(fault.stickers for fault in faults):
        suggestions = (suggest_orders(typed) if typed else []) or suggest_repairs(colours)
        # Some order of a 2x2's faces makes six of its eight corners real by chance.
        if typed and not suggestions and (shape := shape_of(colours)).centres:
            nearly_all = sum(len(orbit.names) for orbit in ORBITS_OF[shape]) - _PIECES_SPOILT
            if _real_pieces(colours) < nearly_all:
                suggestions = suggest_orders(typed, nearly_all)
    raise IllegalCubeError(colours, faults, suggestions)
