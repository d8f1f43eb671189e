"""Four-wire steppers, the PCA9685 and the lamp, judged at an emulated chip's pins and I2C bus."""

import re
from itertools import pairwise

import pytest

from cuberig.common.errors import HaltedError
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.robot.config.rig_file import parse_rig, rig_text
from cuberig.robot.controllers.firmware import protocol
from cuberig.robot.controllers.firmware.protocol import Status
from cuberig.robot.controllers.firmware.twin_signals import Signals
from cuberig.robot.sim.build import build_mechanism
from tests.firmware.emulator import PCA_CLOCK_HZ
from tests.firmware.support import MS, Saboteur, commands, drive, run_on
from tests.support import edited_rig_text, refused, scrambled

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("first_answer")]

PCA = f"PCA 64 129 {PCA_CLOCK_HZ / 1000:.0f}"
# Half of one of its counts, at 50 Hz.
PCA_ERROR_US = 2.5


def patterns(emulator, pins):
    """Each (cycle, levels) that the pins settled at. Edges within 50 µs are one change."""
    levels, found = dict.fromkeys(pins, 0), []
    for cycle, pin, level in emulator.edges():
        if pin in pins:
            levels[pin] = level
            if found and cycle - found[-1][0] < MS / 20:
                found.pop()
            found.append((cycle, "".join(str(levels[pin]) for pin in pins)))
    return found


def finish(link, action):
    link.command("MOVE", *action.split())
    while (status := Status.read(link.command("WAIT", "99", "1000", wait_ms=20_000))).queued:
        pass
    return status


def test_coils_take_the_stepper_librarys_patterns_and_keep_their_phase(uno):
    emulator, link = uno
    commands(link, "COILS m0 2 3 4 5 1 0 1 500 500 100", "ARM 60000")
    finish(link, "m0=5 +10")
    commands(link, "HELLO", "COILS m0 2 3 4 5 1 0 1 500 500 100", "ARM 60000")
    finish(link, "m0=-2 +100")
    commands(link, "RELEASE")
    # In that library's order of pins, and as its source lists them.
    seen = [levels for _, levels in patterns(emulator, (2, 4, 3, 5))]
    assert " ".join(seen) == "1010 0110 0101 1001 1010 0110 0000 0110 1010 1001 0000"


def test_half_steps_come_between_and_coils_that_do_not_hold_go_off(uno):
    emulator, link = uno
    commands(link, "COILS m3 2 3 4 5 0 1 0 500 500 100", "ARM 60000")
    assert emulator.edges() == []
    for _ in range(2):
        finish(link, "m3=3 +0")
        emulator.run_for(0.08)
    cycles, seen = zip(*patterns(emulator, (2, 3, 4, 5)), strict=True)
    assert " ".join(seen) == "1100 1000 1001 0001 0000 0001 0011 0010 0110 0000"
    assert [round((b - a) / MS) for a, b in pairwise(cycles[1:4])] == [2, 2]
    assert (cycles[4] - cycles[3]) / MS == pytest.approx(50, abs=6)


def test_coil_patterns_alone_solve_the_cube(cuberig, emulate, tmp_path):
    text = re.sub(r"per_second = \d+", "per_second = 4000", rig_text("four-wire-six-stepper"))
    emulator, cube = emulate("mega", speed_limit=3), scrambled("U R2 F' D L' B U2 R")
    rig = run_on(cuberig, emulator, text, cube, tmp_path, "--yes")
    steps = []
    for joint in rig.joints:
        pins = joint.wiring.coil_pins
        *seen, (_, last) = patterns(emulator, pins)
        assert last == "0000"
        high = [frozenset(p for p, on in zip(pins, s, strict=True) if on == "1") for _, s in seen]
        steps += zip((cycle for cycle, _ in seen[1:]), pairwise(high), strict=True)
    mechanism = build_mechanism(rig, cube)
    for _, step in sorted(steps):
        drive(mechanism, Signals(coils=[step]))
    assert (mechanism.fault, mechanism.is_solved) == (None, True)


def on_a_pca9685(address=0x40):
    table = f"[controller]\naddress = {address}\nclock_hz = {PCA_CLOCK_HZ}\n\n[lid]"
    edits = [("pin = 9", "channel = 0"), ("pin = 10", "channel = 15"), ("\n[lid]", f"\n{table}")]
    settings, heading, waits = edited_rig_text("cubotino", *edits).partition("[seconds]")
    return settings + heading + re.sub(r"= [\d.]+", "= 0.07", waits)


def test_the_pca9685s_pulses_alone_solve_the_cube(cuberig, emulate, layer, tmp_path):
    emulator, cube = emulate(layer, speed_limit=3), scrambled("R U' F2")
    rig = run_on(cuberig, emulator, on_a_pca9685(), cube, tmp_path, "--yes")
    *pulses, lid, holder = emulator.pca_pulses()
    assert (lid[1:], holder[1:]) == ((0, 0), (15, 0))
    assert emulator.pca_hertz() == pytest.approx(50, rel=0.005)
    mechanism, names = build_mechanism(rig, cube), {j.wiring.channel: j.name for j in rig.joints}
    for _, channel, width_us in pulses:
        mechanism.drive({names[channel]: round(width_us)})
    assert (mechanism.fault, mechanism.is_solved) == (None, True)
    stops = [us for us, _ in rig.joints[0].positions.values()]
    errors = [min(abs(p.width_us - us) for us in stops) for p in pulses if p.channel == 0]
    assert max(errors) <= PCA_ERROR_US


def test_a_sweep_on_the_pca9685_keeps_its_speed_and_a_stop_holds_it(uno):
    emulator, link = uno
    commands(link, PCA, "PCASERVO s2 7 1000 2000 100", "ARM 60000", "MOVE s2=1000 +0 s2=2000 +0")
    emulator.run_for(0.5)
    link.halt(protocol.STOP)
    halted = emulator.cycle
    emulator.run_for(0.2)
    first, *_, last = pulses = emulator.pca_pulses()
    assert len(pulses) >= 10
    assert last.cycle < halted
    seconds = (last.cycle - first.cycle) / MS / 1000
    assert last.width_us == pytest.approx(1000 + 100 * seconds, abs=2 * PCA_ERROR_US)


def test_a_missing_pca9685_is_named_before_anything_moves(cuberig, emulate, layer, tmp_path):
    emulator, rig = emulate(layer), tmp_path / "rig.toml"
    rig.write_text(on_a_pca9685(0x41))
    ran = cuberig("run", "--rig", rig, "--port", emulator.port, "--scramble", "R", "--yes")
    assert (ran.status, emulator.pca_pulses()) == (4, [])
    assert re.search(r"No PCA9685 answered at address 0x41.*SDA goes to pin 18", ran.err, re.DOTALL)


@pytest.mark.parametrize("how", ["unplugged", "restarted", "bus held low"])
def test_an_action_that_the_pca9685_did_not_see_through_is_not_done(uno, how):
    emulator, link = uno
    commands(link, PCA, "PCASERVO s0 0 1000 2000 0", "ARM 60000")
    assert finish(link, "s0=1200 +5")[:3] == (1, 0, "none")
    emulator.break_pca9685(how)
    assert finish(link, "s0=1800 +5")[:3] == (1, 0, "i2c")
    with refused("board-refused", "unarmed"):
        commands(link, "CLEAR", "MOVE s0=1500 +5")


def test_a_run_whose_pca9685_fails_gives_an_account(emulate):
    emulator, notices = emulate("uno", speed_limit=3), []
    user = Saboteur(lambda: emulator.break_pca9685("unplugged"))
    user.notice = notices.append
    job = RunRequest(parse_rig(on_a_pca9685(), "rig"), emulator.port, scrambled("R U' F2 L"))
    with pytest.raises(HaltedError, match=r"(?s)PCA9685 stopped answering.*in doubt: \d") as caught:
        run(job, user)
    assert caught.value.started == caught.value.done + 1
    assert "cut their power" in notices[-1]


def test_pulses_that_outlive_a_reset_of_the_board_are_switched_off(emulate):
    emulator = emulate("uno", speed_limit=3)
    job = RunRequest(parse_rig(on_a_pca9685(), "rig"), emulator.port, scrambled("R U' F2 L"))
    with refused("board-reset"):
        run(job, Saboteur(emulator.reset))
    assert {p.channel: p.width_us for p in emulator.pca_pulses()} == {0: 0, 15: 0}


def test_the_bus_pins_are_ordinary_until_the_bus_is_used(uno):
    emulator, link = uno
    commands(link, "SERVO s0 18 1000 2000 0", "ARM 60000")
    finish(link, "s0=1500 +50")
    assert emulator.pulses(18)
    commands(link, "RELEASE", PCA)
    with refused("board-refused", "range"):
        commands(link, "SERVO s0 19 1000 2000 0")


def test_the_lamps_pin_follows_it_and_is_dark_after_every_kind_of_end(uno):
    emulator, link = uno
    endings = [
        lambda: finish(link, "l0=0 +0"),
        lambda: link.halt(protocol.STOP),
        lambda: link.halt(protocol.PAUSE),
        lambda: link.command("RELEASE"),
        link.greet,
        lambda: emulator.run_for(1.1),
    ]
    for number, end in enumerate(endings):
        # It is lit by a low level, so its pin must be high before it is an output.
        timeout_ms = 1000 if end is endings[-1] else 60_000
        commands(link, "HELLO", "CLEAR", f"LAMP l0 7 0 {timeout_ms}", "ARM 60000")
        finish(link, "l0=100 +5")
        end()
        assert [edge.level for edge in emulator.edges()] == [1] + [0, 1] * (number + 1)
    assert emulator.edges()[0].cycle < emulator.edges("D")[0].cycle
    assert link.status().fault == "lamp"
