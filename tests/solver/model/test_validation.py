import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuberig.common.errors import Remedy
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.face_order import layout_of
from cuberig.solver.model.geometry import NET, rotated_face
from cuberig.solver.model.pieces import CORNERS, EDGES, stickers_of
from cuberig.solver.model.validation import IllegalCubeError, validate
from cuberig.solver.parsing.state import read_state
from tests.support import cubes, letters, seeded_cube

CUBE = seeded_cube(3)


def refusal(colours):
    with pytest.raises(IllegalCubeError) as caught:
        validate(colours)
    return caught.value


def codes(error):
    return [fault.code for fault in error.faults]


def cycled(colours, *cycles):
    """Each sticker of a cycle moves on to the next."""
    changed = list(colours)
    for cycle in cycles:
        for here, there in zip(cycle, (*cycle[1:], cycle[0]), strict=True):
            changed[there] = colours[here]
    return changed


SWAP = list(zip(stickers_of("UF"), stickers_of("UB"), strict=True))


@given(cubes, st.sampled_from(CORNERS.slots))
def test_a_twisted_corner(cube, slot):
    error = refusal(cycled(cube.colours, slot))
    assert (codes(error), error.stickers, error.suggestions) == (["twisted-corner"], (), ())
    [hint] = error.hints
    assert "anticlockwise" in hint


@given(cubes, st.sampled_from(EDGES.slots))
def test_a_flipped_edge(cube, slot):
    assert codes(refusal(cycled(cube.colours, slot))) == ["flipped-edge"]


@given(cubes)
def test_a_swapped_pair(cube):
    assert codes(refusal(cycled(cube.colours, *SWAP))) == ["swapped-pieces"]


def test_every_fault_is_listed():
    error = refusal(cycled(CUBE.colours, CORNERS.slots[0], stickers_of("DL"), *SWAP))
    assert codes(error) == ["twisted-corner", "flipped-edge", "swapped-pieces"]


@given(cubes, st.integers(0, 53), st.integers(1, 5))
def test_one_misread_sticker_is_pointed_at(cube, sticker, shift):
    colours = list(cube.colours)
    right = colours[sticker]
    colours[sticker] = WESTERN_SCHEME[(WESTERN_SCHEME.index(right) + shift) % 6]
    error = refusal(colours)
    assert sticker in error.stickers
    assert any(
        suggestion.stickers == (sticker,) and f"is {right.name}, not" in suggestion.message
        for suggestion in error.suggestions
    )


def test_a_mirrored_corner_is_impossible():
    slot = CORNERS.slots[2]
    error = refusal(cycled(CUBE.colours, slot[:2]))
    assert (codes(error)[0], error.faults[0].stickers) == ("impossible-piece", slot)
    assert "go round the wrong way" in error.message


def test_exchanged_stickers_are_suggested():
    assert CUBE.colours[1] != CUBE.colours[26]
    assert refusal(cycled(CUBE.colours, (1, 26))).stickers == (1, 26)


def test_a_face_read_sideways_is_suggested():
    colours = list(CUBE.colours)
    colours[27:36] = [colours[27 + cell] for cell in rotated_face(1)]
    error = refusal(colours)
    assert error.stickers == tuple(range(27, 36))
    assert "a quarter turn anticlockwise" in error.hints[0]


def test_with_no_likely_fix_the_impossible_pieces_are_marked():
    error = refusal(cycled(CUBE.colours, *(slot[:2] for slot in CORNERS.slots[:4])))
    assert not error.suggestions
    assert set(error.stickers) == {n for slot in CORNERS.slots[:4] for n in slot}


@pytest.mark.parametrize("order", ["ULFRBD", "BLDFRU", "net"])
def test_another_order_is_suggested_and_never_assumed(order):
    if order == "net":
        typed = "".join(letters(CUBE)[n] for n in NET.values())
    else:
        typed = "".join(letters(CUBE)[9 * "URFDLB".index(face) :][:9] for face in order)
    with pytest.raises(IllegalCubeError) as caught:
        read_state(typed)
    assert Remedy.GIVE_ORDER.given(order=order) in caught.value.hints


@pytest.mark.parametrize("fault", [CORNERS.slots[1], EDGES.slots[5], (1, 26)])
@pytest.mark.parametrize("order", ["ULFRBD", "net"])
def test_another_order_is_suggested_despite_one_more_fault(order, fault):
    stickers = cycled(letters(CUBE), fault)
    with pytest.raises(IllegalCubeError) as caught:
        read_state("".join(stickers[n] for n in layout_of(order)))
    assert [each.hint for each in caught.value.suggestions] == [
        Remedy.GIVE_ORDER.given(order=order)
    ]
