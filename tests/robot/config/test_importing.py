"""Other programs' settings, into rig files. The pulses expected are worked out by hand."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuberig.common.errors import InputError, RigError
from cuberig.pipeline.bench import RealBench
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.importing import import_settings
from cuberig.robot.config.rig_file import load_rig, parse_rig, rig_text, shipped_rigs
from cuberig.robot.mechanisms.flip import FlipPose, Lid
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.geometry import Face
from cuberig.solver.parsing.notation import parse_moves
from tests.robot.sim.test_mechanisms import TURNTABLE
from tests.support import edited_rig_text, loaded, refused, scrambled

BASE = "(54,68,76,0,900,1000,800,300,51,76,101,2,3,1100,1200,100,'small','small')"
TOP = {
    "t_min_pulse_width": 1,
    "t_max_pulse_width": 2,
    "t_servo_rel_delta": 0.02,
    "t_servo_close": 0,
    "t_servo_open": -0.33,
    "t_servo_read": -0.5,
    "t_servo_flip": -0.9,
    "t_flip_to_close_time": 0.6,
    "t_close_to_flip_time": 0.6,
    "t_flip_open_time": 0.5,
    "t_open_close_time": 0.3,
    "t_rel_time": 0.2,
    "b_min_pulse_width": 1,
    "b_max_pulse_width": 2,
    "b_servo_CCW": -1,
    "b_home": 0,
    "b_servo_CW": 1,
    "b_rel_CCW": 0.04,
    "b_rel_CW": 0.04,
    "b_extra_home_CCW": 0.12,
    "b_extra_home_CW": 0.12,
    "b_spin_time": 0.7,
    "b_rotate_time": 0.8,
    "b_rel_time": 0.2,
}
MICRO = TOP | {
    **{key: 0.5 for key in TOP if key.endswith(("_time", "min_pulse_width"))},
    **{key: 0 for key in TOP if key.startswith("t_servo")},
    **{key: 0.06 for key in TOP if re.fullmatch("b_(rel|extra_home)_C+W", key)},
    "t_max_pulse_width": 2.5,
    "b_max_pulse_width": 2.5,
    "t_rel_time": 0,
    "b_rel_time": 0.2,
}
MICRO_LID = {"t_servo_close": 0.12, "t_servo_open": -0.22}
MICRO_LID |= {"t_servo_read": -0.48, "t_servo_flip": -0.82}
# No two of its overshoots or waits are alike.
TUNED = TOP | {
    "b_min_pulse_width": 0.5,
    "b_max_pulse_width": 2.5,
    "b_servo_CCW": -0.9,
    "b_home": 0.02,
    "b_rel_CCW": 0.03,
    "b_rel_CW": 0.07,
    "b_extra_home_CCW": 0.16,
    "b_extra_home_CW": 0.1,
    "t_flip_to_close_time": 0.41,
    "t_rel_time": 0.05,
}
RCUBED = {
    "gripper": {
        str(n): {"A": 400 + n, "B": 1100 + n, "C": 1790 + n, "D": 2420 + n} for n in (0, 2, 6, 8)
    },
    "rp": {str(n): {"retracted": 1880 + n, "hold": 1050 + n} for n in (1, 3, 7, 9)},
}
RIGS = {name: load_rig(name).mechanism for name in shipped_rigs()}


def text_of(settings):
    return settings if isinstance(settings, str) else json.dumps(settings, indent=0)


def imported(settings, into="cubotino"):
    return import_settings(rig_text(into) if into in RIGS else into, text_of(settings))


def rig_with(settings, into="cubotino"):
    return parse_rig(imported(settings, into).text, "mine.toml")


def without(settings, *keys):
    return {key: value for key, value in settings.items() if key not in keys}


def sent(rig, name, lid, holder=0):
    """Each pulse of an action, with its wait in milliseconds."""
    [action] = (action for action in rig.actions(FlipPose(lid, holder)) if action.name == name)
    return [(pulse, wait) for [(_, pulse)], wait in action.segments]


def solves(rig):
    cube = scrambled("R U' F2 D")
    bench = SimBench(rig, cube=cube)
    with loaded(bench) as session:
        session.carry_out(Planner(rig).plan(cube, parse_moves("D' F2 U R'")))
    return bench.mechanism.is_solved


@pytest.mark.parametrize(
    ("name", "lid", "holder", "pulses"),
    [
        ("turn +1", Lid.CLOSED, 0, [(2500, 800), (2430, 200)]),
        ("turn -1", Lid.CLOSED, 0, [(600, 800), (630, 200)]),
        ("turn +1", Lid.CLOSED, -1, [(1680, 800), (1520, 200)]),
        ("turn -1", Lid.CLOSED, 1, [(1420, 800), (1520, 200)]),
        ("turn -2", Lid.CLOSED, 1, [(600, 1600), (630, 200)]),
        ("turn +1", Lid.OPEN, 0, [(1500, 300), (1490, 50), (2500, 800), (2430, 200)]),
        ("turn +1", Lid.FLIP, 0, [(1250, 410), (1500, 410), (1490, 50), (2500, 800), (2430, 200)]),
        ("spin -1", Lid.READ, 0, [(1335, 500), (630, 700)]),
        ("flip", Lid.CLOSED, 0, [(1050, 600)]),
    ],
)
def test_a_top_is_driven_as_its_own_program_drives_it(name, lid, holder, pulses):
    assert sent(rig_with(TUNED), name, lid, holder) == pulses


def test_a_base_is_driven_as_its_own_program_drives_it():
    rig = rig_with(BASE.replace("76,0,", "76,1,"))
    turn = [(1484, 900), (1464, 0), (1973, 1200), (1934, 100)]
    assert sent(rig, "turn +1", Lid.FLIP) == turn
    assert sent(rig, "turn -1", Lid.CLOSED) == [(996, 1200), (1035, 100)]
    assert sent(rig, "turn -1", Lid.CLOSED, 1) == [(1425, 1200), (1484, 100)]
    assert sent(rig, "flip", Lid.CLOSED) == [(1055, 1000)]
    assert sent(rig, "flip", Lid.FLIP) == [(1328, 800), (1055, 800)]


def test_the_programs_defaults_are_the_shipped_numbers():
    assert imported(TOP, "cubotino-top").text == rig_text("cubotino-top")
    tuned = edited_rig_text("cubotino-micro", ("calibrated = false", "calibrated = true"))
    assert imported(MICRO | MICRO_LID, "cubotino-micro").text == tuned


def test_a_micro_pauses_on_its_way_up_to_a_flip():
    rig = rig_with(MICRO | MICRO_LID | {"t_close_to_flip_time": 0.24}, "cubotino-micro")
    assert sent(rig, "flip", Lid.CLOSED) == [(1020, 240), (680, 500)]
    assert sent(rig, "flip", Lid.FLIP) == [(1020, 500), (680, 500)]


def test_a_guessed_lid_is_not_driven_unasked():
    def open_pins(listener):
        raise RigError("opened", "The pins were opened.")

    for rig, code in [
        (load_rig("cubotino-micro"), "not-confirmed"),
        (rig_with(MICRO | MICRO_LID, "cubotino-micro"), "opened"),
    ]:
        bench, owner = RealBench(rig, "auto"), JobListener()
        bench.open, owner.confirm = open_pins, lambda *_: False
        with refused(code), loaded(bench, owner):
            pass


SAMPLES = {"base": (BASE, "flip"), "tuned": (TUNED, "flip"), "rcubed": (RCUBED, "grippers")}


@pytest.mark.parametrize(
    ("sample", "name"),
    [(sample, name) for sample in SAMPLES for name in RIGS if RIGS[name] == SAMPLES[sample][1]],
)
def test_settings_go_into_any_rig_of_their_mechanism(sample, name):
    settings, _ = SAMPLES[sample]
    before, text = load_rig(name), imported(settings, name).text
    rig = parse_rig(text, "mine.toml")
    assert [c for c in re.findall("#.*", rig_text(name)) if c not in text] == []
    assert [joint.wiring for joint in rig.joints] == [joint.wiring for joint in before.joints]
    assert imported(settings, text).text == text
    assert solves(rig)


def test_a_stock_base_takes_only_estimates():
    quicker = BASE.replace("800,300", "500,100")
    before, after = (
        load_rig("cubotino-base").controller,
        rig_with(quicker, "cubotino-base").controller,
    )
    assert after == before.model_copy(update={"turn_seconds": 4.6, "half_turn_seconds": 7.2})
    assert "keeps its own settings" in imported(BASE, "cubotino-base").notes[1]


def test_an_import_leaves_nothing_of_an_earlier_one():
    twice = rig_with(BASE, imported(TUNED).text)
    for pose in (FlipPose(lid, n) for lid in (Lid.CLOSED, Lid.FLIP) for n in (-1, 0, 1)):
        assert list(twice.actions(pose)) == list(rig_with(BASE).actions(pose))


def test_a_turntable_takes_only_the_lid():
    text, notes = imported(TUNED, rig_text("popsicle").partition("[holder]")[0] + TURNTABLE)
    rig = parse_rig(text, "mine.toml")
    assert (rig.lid.flip_us, solves(rig), "has a turntable" in "".join(notes)) == (1050, True, True)


@pytest.mark.parametrize(
    "lid",
    [
        "lid = { pin = 9, closed_us = 1900, open_us = 1600, read_us = 1400, flip_us = 1000 }",
        "lid.pin = 9\nlid.closed_us = 1900\nlid.open_us = 1600\n"
        "lid.read_us = 1400\nlid.flip_us = 1000",
    ],
)
@pytest.mark.parametrize("settings", [BASE, TUNED], ids=["base", "tuned"])
def test_a_rig_file_may_be_laid_out_in_any_way(lid, settings):
    text = re.sub(r"\[lid\][^[]*", "", rig_text("cubotino")).replace("\nfront", f"\n{lid}\nfront")
    assert rig_with(settings, text.replace("\n", "\r\n")).lid == rig_with(settings).lid


@pytest.mark.parametrize(
    ("clean", "saved"),
    [
        (BASE, f"20220403_125638{BASE.replace(',', ', ')}\r\n"),
        (BASE, BASE.replace(",'small','small'", "")),
        (BASE, "My settings (tuned, at last)\n" + BASE.replace("'small'", '"Large"')),
        (BASE, f"current_settings{BASE}\n{BASE}\n"),
        (TOP, {key: str(value) for key, value in reversed(TOP.items())}),
        (TOP, "\ufeff```json\n" + text_of(TOP).replace('"b_home"', "\u201cb_home\u201d") + "\n```"),
        (
            TOP | {"t_rel_time": 0},
            {key: value for key, value in TOP.items() if not re.search("_C+W$|t_rel", key)}
            | {"b_servo_CCW": -1, "b_servo_CW": 1, "b_extra_sides": 0.04, "b_extra_home": 0.12},
        ),
        (RCUBED, {"grippers": RCUBED["gripper"], "rp": RCUBED["rp"], "timing": {}}),
    ],
    ids=range(8),
)
def test_older_and_untidy_files_give_the_same_rig(clean, saved):
    into = "four-gripper" if clean is RCUBED else "cubotino"
    assert imported(saved, into).text == imported(clean, into).text


def test_an_overshoot_past_the_widest_pulse_is_shortened_with_a_note():
    wide = TUNED | {"b_min_pulse_width": 0.44, "b_max_pulse_width": 2.62, "b_rel_CW": 0.08}
    assert sent(rig_with(wide), "turn +1", Lid.CLOSED) == [(2600, 800), (2533, 200)]
    assert "b_servo_CW is 2620 µs" in "".join(imported(wide).notes)


def test_a_servo_that_turns_the_other_way_still_overshoots_outwards():
    rig = rig_with(TOP | {"b_servo_CCW": 1, "b_servo_CW": -1})
    assert sent(rig, "turn +1", Lid.CLOSED) == [(1000, 800), (1020, 200)]


@pytest.mark.parametrize(
    ("name", "edits", "channels"),
    [
        ("four-gripper", [], {"L": 0, "U": 2, "R": 6, "D": 8}),
        ("four-gripper", [(".U.", ".F."), (".D.", ".B.")], {"L": 0, "F": 2, "R": 6, "B": 8}),
        (
            "rcr3d",
            [(".L.", ".X."), (".R.", ".L."), (".X.", ".R.")],
            {"R": 0, "L": 6, "U": 2},
        ),
    ],
)
def test_each_gripper_gets_its_own_stops(name, edits, channels):
    text = rig_text(name)
    for old, new in edits:
        text = text.replace(old, new)
    rig = rig_with(RCUBED, text)
    for side, n in channels.items():
        wrist, jaw = rig.grippers[Face(side)].wrist, rig.grippers[Face(side)].jaw
        assert wrist.positions == {-1: 400 + n, 0: 1100 + n, 1: 1790 + n, 2: 2420 + n}
        assert (jaw.open_us, jaw.closed_us) == (1881 + n, 1051 + n)


@pytest.mark.parametrize(
    ("settings", "into", "says"),
    [
        (MICRO, "cubotino", "lid has not been tuned.*Tune the robot"),
        (TOP, "four-gripper", "mechanism is 'flip'.*'grippers'.*such as cubotino"),
        (BASE, "own-sketch", "mechanism is 'flip'.*'plain'"),
        (TOP, "cubotino-base", "such as cubotino"),
        (RCUBED, "cubotino", "such as four-gripper"),
        ({"camera_width_res": "640", "x_l": "0"}, "cubotino", "servo_settings in its name"),
        ("20220403_125638(0, 640, 360, 0, 11)", "cubotino", "webcam.*Cubotino_settings.txt"),
        ("", "cubotino", "no servo settings"),
        ("[{}]", "cubotino", "no servo settings"),
        (rig_text("cubotino"), "cubotino", "no servo settings"),
        (BASE.replace("76,0,", "76,"), "cubotino", "16 numbers.*has 15"),
        (BASE.replace("900", "0,9"), "cubotino", "has 17"),
        (BASE + BASE.replace("54", "55"), "cubotino", "more than one line"),
        (BASE.replace("54", "13"), "cubotino", "t_servo_flip gives 254 µs"),
        (BASE.replace("68", "6B"), "cubotino", "t_servo_open is '6B'"),
        (without(TOP, "b_rel_CW"), "cubotino", "b_rel_CW is missing"),
        (TOP | {"b_home": 1.5}, "cubotino", "b_home is '1.5'.*from -1 to 1"),
        (TOP | {"b_home": "0,1"}, "cubotino", "b_home is '0,1', which is not a number"),
        (TOP | {"b_home": True}, "cubotino", "not a number"),
        (TOP | {"b_spin_time": float("nan")}, "cubotino", "not a number"),
        (TOP | {"b_spin_time": 700}, "cubotino", "from 0 to 20"),
        (TOP | {"b_rel_CW": -0.04}, "cubotino", "b_rel_CW is '-0.04'"),
        (TOP | {"b_extra_home_CW": 0.5}, "cubotino", "overshoot_from_clockwise_us must be under"),
        (TOP | {"t_min_pulse_width": 1000}, "cubotino", "t_min_pulse_width is '1000'"),
        (TOP | {"t_servo_read": -0.1}, "cubotino", r"t_servo_read \(-0.1\).*in that order"),
        (text_of(TOP)[:-1] + ', "b_home": 0.1}', "cubotino", "b_home is given twice"),
        (text_of(TOP)[:-9], "cubotino", "not valid JSON at line 25"),
        ('{"a":' + "[" * 50_000, "cubotino", "nested too deeply"),
        ("(1," * 50_000, "cubotino", "over the limit"),
        (RCUBED | {"rp": without(RCUBED["rp"], "7")}, "four-gripper", "rp.7 is missing"),
        (RCUBED | {"gripper": without(RCUBED["gripper"], "2")}, "four-gripper", "gripper.2, for"),
        (text_of(RCUBED).replace("1100", "4400"), "four-gripper", "gripper.0.B is '4400'"),
        (text_of(RCUBED).replace("1102", "1900"), "four-gripper", r"gripper.2.B \(1900\)"),
    ],
    ids=lambda value: value[:16] if isinstance(value, str) else "",
)
def test_unusable_settings_are_refused_with_the_cause(settings, into, says):
    with refused("bad-settings", says):
        imported(settings, into)


@given(st.dictionaries(st.sampled_from(sorted(TOP)), st.floats(-1, 2) | st.none(), max_size=3))
def test_whatever_is_imported_can_be_run(changes):
    try:
        rig = rig_with(TOP | changes)
    except InputError as error:
        assert error.code == "bad-settings"  # noqa: PT017
    else:
        assert solves(rig)


def test_the_command_prints_only_the_file(cuberig, tmp_path):
    rig, settings = tmp_path / "mine.toml", tmp_path / "any name"
    rig.write_text(edited_rig_text("cubotino", ("pin = 9", "pin = 5  # mine")))
    settings.write_text(BASE, encoding="utf-16")
    ran = cuberig("rigs", rig, "--import", settings)
    assert (ran.status, ran.out) == (0, imported(BASE, rig.read_text()).text)
    assert "lid.read_us is left out" in ran.err
    for wrong in (["four-gripper", "--import", settings], ["--import", settings]):
        assert cuberig("rigs", *wrong)[:2] == (2, "")


def test_the_pockets_defaults_with_a_tuned_lid_give_its_shipped_rig():
    waits = {key: 1 for key in MICRO if key.endswith("_time") and "_rel_" not in key}
    lid = {
        "t_servo_close": 0.04,
        "t_servo_open": -0.11,
        "t_servo_read": -0.22,
        "t_servo_flip": -0.37,
    }
    rig, shipped = rig_with(MICRO | waits | lid, "cubotino-pocket"), load_rig("cubotino-pocket")
    assert (rig.size, rig.lid.calibrated, shipped.lid.calibrated) == (2, True, False)
    assert list(rig.actions(rig.home)) == list(shipped.actions(shipped.home))
