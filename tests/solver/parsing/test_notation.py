import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuberig.common.errors import InputError
from cuberig.solver.model.moves import format_moves
from cuberig.solver.parsing.notation import parse_moves
from tests.support import any_moves


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("", ""),
        ("R\u2019 U\u2032 F` D\u00b4 L\u2018", "R' U' F' D' L'"),
        ("\ufeffRUR'U'\r\n", "R U R' U'"),
        ("R,\u00a0U2;\tF", "R U2 F"),
        ("R2' U'2 F3 D1 L\u00b2", "R2 U2 F' D L2"),
        ("r U Rw' RW rw X m", "Rw U Rw' Rw Rw x M"),
        ("(R U)2 (F D)'", "R U R U D' F'"),
        ("R // first\nU # second", "R U"),
        ("Ri U2i Fwi (R U)i", "R' U2 Fw' U' R'"),
        ("R^-1 U\u207b\u00b9 F^2 (R U)*2", "R' U' F2 R U R U"),
        ("[R, U]", "R U R' U'"),
        ("[F: [R, U]]", "F R U R' U' F'"),
        ("[R U: D]' [R,U]2", "R U D' U' R' R U R' U' R U R' U'"),
        ("[(R, U), D]", "R U D U' R' D'"),
        ("[R U]2", "R U R U"),
        ("F1 D3 . L2 (3f)", "F D' L2"),
        ("F D' L2 (3f*)", "F D' L2"),
        ("F D' L2 (4q, 3f)", "F D' L2"),
        ("12. F D (2 moves)", "F D"),
        ("Scramble: F D", "F D"),
        ("Solution 2: F D (2h).", "F D"),
        ("RU " * 12, "R U " * 11 + "R U"),
    ],
)
def test_moves_as_typed(typed, meant):
    assert format_moves(parse_moves(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("R U Q", "move 3, 'Q'"),
        ("R U5", "move 2, 'U5'"),
        ("R''", "move 1"),
        ("R 2", "move 2, '2'"),
        ("(R U", "')'"),
        ("R U)", "move 2"),
        ("r u r' u'", "Rw Uw Fw"),
        ("((R U)999)999", "100,000"),
        ("[" * 17 + "R" + ",U]" * 17, "100,000"),
        ("(" * 2000, "1,000 deep"),
        ("[R, U", "']'"),
        ("[R, U)", "move 2"),
        ("R: U", "move 1"),
        ("[R, U, F]", "commutator"),
        ("[R; U]", "commutator"),
        ("(R U)x2", "repeat or a rotation"),
        ("R U (3Rw U)", "move 3"),
        ("UFR URB UBL ULF DRF DFL DLB DBR", "pieces"),
        ("[r]", "rotation"),
        ("F D (3f)", "2 moves"),
        ("UF UR UB UL DF DR DB DL FR FL BR BL UFR URB UBL ULF DRF DFL DLB DBR", "pieces"),
    ],
)
def test_bad_moves_are_named(typed, quoted):
    with pytest.raises(InputError) as caught:
        parse_moves(typed)
    assert (caught.value.code, len(caught.value.hints)) == ("bad-moves", 1)
    assert quoted in caught.value.message


@given(any_moves)
def test_formatting_round_trips(moves):
    assert parse_moves(format_moves(moves)) == tuple(moves)


@given(st.text("RUrxMwi'23()[,:] \u2019\u0131", max_size=12))
def test_any_text_is_read_or_refused(text):
    try:
        moves = parse_moves(text)
    except InputError:
        return
    assert parse_moves(format_moves(moves)) == moves
