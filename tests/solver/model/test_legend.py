import pytest
from hypothesis import given
from hypothesis import strategies as st

import cuberig
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.legend import face_of_colour, legend
from cuberig.solver.parsing.state import read_state
from tests.support import seeded_cube

CUBE = seeded_cube(2)
LANGUAGES = [
    "blanc rouge vert jaune orange bleu",
    "Weiß Rot Grün Gelb Orange Blau",
    "weiss rot gruen gelb orange blau",
    "blanco rojo verde amarillo naranja azul",
    "wit rood groen geel oranje blauw",
    "bialy czerwony zielony zolty pomaranczowy niebieski",
    "белый красный зеленый желтый оранжевый синий",
    "白色 红色 绿色 黄色 橙色 蓝色",
    "白 赤 緑 黄 橙 青",
]


def typed(words):
    return " ".join(words.split()["URFDLB".index(letter)] for letter in CUBE.facelets)


@pytest.mark.parametrize("words", LANGUAGES)
def test_colours_in_other_languages_keep_their_names_and_get_the_right_paint(words):
    scheme = read_state(typed(words)).scheme
    assert [colour.name for colour in scheme] == words.lower().split()
    assert [colour[1:] for colour in scheme] == [colour[1:] for colour in WESTERN_SCHEME]
    assert face_of_colour("red", scheme) == face_of_colour(words.split()[1], scheme) == "R"


@pytest.mark.parametrize("words", [*LANGUAGES, "black red green yellow orange blue", "B r v j o b"])
def test_a_cube_reads_back_from_its_text(words):
    cube = cuberig.Cube(typed(words))
    assert {cuberig.Cube(str(cube))} == {cube}


@given(st.lists(st.text("abgrwé1", min_size=2, max_size=5), min_size=6, max_size=6, unique=True))
def test_any_six_words_get_six_letters_and_six_paints(words):
    scheme = legend(words, 6).values()
    assert len({colour.letter for colour in scheme}) == len({colour.rgb for colour in scheme}) == 6
    assert cuberig.Cube(str(cuberig.Cube(typed(" ".join(words))))).facelets == CUBE.facelets


def test_the_stacks_colours():
    found = legend(["gold", "Silver", "light blue", "hellgrün", "#102030", "foo", "bar"], 7)
    paints = [colour.rgb for colour in found.values()]
    assert paints[:5] == [
        (255, 215, 0),
        (192, 192, 192),
        (173, 216, 230),
        (137, 207, 165),
        (16, 32, 48),
    ]
    assert len(set(paints)) == 7


def test_two_hundred_numbers_are_all_told_apart():
    found = legend(list(map(str, range(200))), 200).values()
    assert len({colour.letter for colour in found}) == len({colour.rgb for colour in found}) == 200
