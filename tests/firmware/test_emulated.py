"""The compiled firmware on an emulated chip, judged by its pins."""

import re
import subprocess
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import pytest

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import HaltedError
from cuberig.pipeline.cameras.virtual import VirtualCamera
from cuberig.pipeline.record import stored_runs
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.robot.config.rig_file import load_rig, rig_text
from cuberig.robot.controllers.firmware import protocol
from cuberig.robot.controllers.firmware.protocol import Line
from cuberig.robot.controllers.firmware.twin_signals import Signals
from cuberig.robot.sim.build import build_mechanism
from cuberig.solver.parsing.notation import parse_moves
from tests.firmware.emulator import CORE, CYCLES_PER_US
from tests.firmware.support import MS, Saboteur, commands, drive, run_on
from tests.support import edited_rig, edited_rig_text, scrambled, seeded_cube

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("first_answer")]

CUBE = seeded_cube(21)
# The DRV8825's, which are the longest of the common drivers'.
SHORTEST_STEP_CYCLES, DIR_MARGIN_CYCLES = 2 * CYCLES_PER_US, 0.65 * CYCLES_PER_US
SERVO_JITTER_US = 12


@pytest.mark.parametrize(
    ("board", "name", "edits"),
    [
        ("uno", "five-stepper", [("top_steps_per_second = 714", "top_steps_per_second = 2000")]),
        ("portable", "uno-six-stepper", []),
        (
            "mega",
            "six-stepper",
            [
                ("microsteps = 1", "microsteps = 8"),
                ("top_steps_per_second = 746", "top_steps_per_second = 1200"),
                ("overshoot_steps = 0", "overshoot_steps = 2"),
            ],
        ),
    ],
)
def test_step_edges_alone_solve_the_cube(cuberig, emulate, tmp_path, board, name, edits):
    emulator = emulate(board, speed_limit=3)
    rig = run_on(cuberig, emulator, edited_rig_text(name, *edits), CUBE, tmp_path, "--yes")
    motors = {joint.wiring.step_pin: joint.wiring for joint in rig.joints}
    mechanism, levels, changed = build_mechanism(rig, CUBE), {}, {}
    for cycle, pin, level in emulator.edges():
        if pin in motors:
            assert cycle - changed.get(pin, 0) >= SHORTEST_STEP_CYCLES
            assert cycle - changed.get(motors[pin].dir_pin, 0) >= DIR_MARGIN_CYCLES
            if level:
                drive(mechanism, Signals({motors[pin].enable_pin: 0} | levels, {pin: 1}, {}))
        for step_pin in (motor.step_pin for motor in motors.values() if motor.dir_pin == pin):
            assert cycle - changed.get(step_pin, 0) >= DIR_MARGIN_CYCLES
        levels[pin], changed[pin] = level, cycle
    assert (mechanism.fault, mechanism.is_solved) == (None, True)
    assert all(levels[motor.enable_pin] for motor in motors.values() if motor.enable_pin)


@pytest.mark.parametrize(
    ("board", "name", "cube"),
    [
        ("uno", "cubotino", CUBE),
        ("portable", "two-gripper", scrambled("R F'")),
        ("mega", "four-gripper", scrambled("R U' F2")),
    ],
)
def test_servo_pulses_alone_solve_the_cube(cuberig, emulate, typing, tmp_path, board, name, cube):
    emulator = emulate(board, speed_limit=3)
    settings, heading, waits = rig_text(name).partition("[seconds]")
    typing("", "", "")
    rig = run_on(
        cuberig, emulator, settings + heading + re.sub(r"= [\d.]+", "= 0.07", waits), cube, tmp_path
    )
    pulses = emulator.pulses(*(joint.wiring.pin for joint in rig.joints))

    # Changes within one frame of each other belong to one movement.
    movements, widths, last = [], {}, -1e9
    for cycle, pin, cycles in pulses:
        if abs(cycles / CYCLES_PER_US - widths.get(pin, 0)) > 2 * SERVO_JITTER_US:
            movements += [{}] * (cycle - last > 22 * MS)
            movements[-1][pin] = widths[pin] = round(cycles / CYCLES_PER_US)
            last = cycle
    mechanism = build_mechanism(rig, cube)
    # Homing leaves the machine where it starts, and last of all grippers let go into a hand.
    for movement in movements[len(rig.homing().segments) : -1 if rig.gripping() else None]:
        drive(mechanism, Signals({}, {}, movement))
    assert (mechanism.fault, mechanism.is_solved) == (None, True)

    first = rig.joints[0]
    own = [pulse for pulse in pulses if pulse.pin == first.wiring.pin]
    for pulse in own:
        assert (
            min(abs(pulse.cycles / CYCLES_PER_US - us) for us, _ in first.positions.values())
            <= SERVO_JITTER_US
        )
    # With no timer, a pulse has to wait while a line is being handled.
    slack_ms = 5 if board == "portable" else 2
    assert all(abs((b.cycle - a.cycle) / MS - 20) < slack_ms for a, b in pairwise(own))


def test_a_rigs_own_cameras_scan_and_check_a_cube_that_only_the_pins_turn(
    cuberig, emulate, monkeypatch
):
    emulator, rig = emulate("mega", speed_limit=3), load_rig("six-stepper")
    step_pins = {joint.wiring.step_pin for joint in rig.joints}

    def capture(number):
        mechanism, levels = build_mechanism(rig, CUBE), {}
        for _, pin, level in emulator.edges():
            if pin in step_pins and level:
                drive(mechanism, Signals(levels, {pin: 1}, {}))
            levels[pin] = level
        return VirtualCamera(mechanism, rig.cameras[number], 1, number).capture()

    def webcam(source, cancel, locks):
        return nullcontext(SimpleNamespace(capture=partial(capture, int(source)), ignored=[]))

    monkeypatch.setattr("cuberig.vision.sources.video.VideoSource", webcam)
    run = ["run", "--rig", "six-stepper", "--port", emulator.port, "--yes", "--json"]
    ran = cuberig(*run, "--camera", 0, "--camera", 1, "--goal", "checkerboard").json
    assert (ran["facelets"], ran["solved"]) == (CUBE.facelets, True)
    assert (ran["checked_by"], ran["attempts"]) == ("camera", 1)
    assert CUBE.apply(parse_moves(ran["moves"])) == scrambled("U2 D2 R2 L2 F2 B2")


def test_outputs_are_off_until_configured(uno):
    emulator, link = uno
    emulator.run_for(0.1)
    assert emulator.edges("D") == emulator.edges() == []
    commands(link, "STEPPER m0 2 5 8 1 0 100 100 100", "SERVO s0 9 1000 2000 0")
    emulator.run_for(0.1)
    # The driver is disabled before its pin becomes an output.
    [disabled] = emulator.edges()
    assert disabled[1:] == (8, 1)
    assert all(edge.cycle > disabled.cycle for edge in emulator.edges("D"))


def test_a_ramp_rises_and_falls_in_the_time_planned(uno):
    emulator, link = uno
    commands(link, "STEPPER m0 2 5 8 1 0 400 4000 20000", "ARM 60000", "MOVE m0=1600 +0")
    emulator.run_for(0.8)
    steps = [pulse.cycle for pulse in emulator.pulses(2)]
    rates = [1000 * MS / (b - a) for a, b in pairwise(steps)]
    assert len(steps) == 1600
    assert max(rates[0], rates[-1]) < 650
    assert 1000 * MS * 100 / (steps[850] - steps[750]) == pytest.approx(4000, rel=0.01)
    assert (steps[-1] - steps[0]) / MS == pytest.approx(562, rel=0.03)


def test_two_motors_keep_up_at_the_highest_rate(uno):
    emulator, link = uno
    rate = int(link.greet().rate)
    count = rate * 2 // 5
    commands(
        link, *(f"STEPPER m{n} {2 + n} 9 0 1 0 {rate} {rate} 100" for n in (2, 5)), "ARM 60000"
    )
    commands(link, f"MOVE m2={count} m5={count} +0", "WAIT 0 0", "WAIT 0 0")
    emulator.run_for(count / rate + 0.3)
    for pin in (4, 7):
        steps = emulator.pulses(pin)
        assert len(steps) == count
        assert (steps[-1].cycle - steps[0].cycle) / MS == pytest.approx(
            1000 * count / rate, rel=0.03
        )


def test_a_servo_sweeps_at_its_speed(uno):
    emulator, link = uno
    commands(link, "SERVO s3 9 1000 2000 2000", "ARM 60000", "MOVE s3=1000 +60 s3=2000 +0")
    emulator.run_for(0.7)
    widths = [pulse.cycles / CYCLES_PER_US for pulse in emulator.pulses(9)]
    assert sum(1015 < width < 1985 for width in widths) == pytest.approx(24, abs=1)
    assert widths[-1] == pytest.approx(2000, abs=SERVO_JITTER_US)


@pytest.mark.parametrize(("signal", "finishes"), [(protocol.STOP, False), (protocol.PAUSE, True)])
def test_halts_keep_the_grip_and_only_a_pause_finishes_the_turn(uno, signal, finishes):
    emulator, link = uno
    commands(link, "STEPPER m0 2 5 8 1 0 500 500 100", "SERVO s0 9 1000 2000 0", "ARM 60000")
    commands(link, "MOVE s0=1700 m0=1000 +0", "MOVE s0=1000 m0=1000 +0")
    link.halt(signal)
    halted = emulator.cycle
    emulator.run_for(2.2 if finishes else 0.2)
    steps, holding = emulator.pulses(2), emulator.pulses(9)[-1]
    assert len(steps) == 1000 if finishes else all(step.cycle < halted for step in steps)
    assert holding.cycle > halted + 150 * MS
    assert holding.cycles / CYCLES_PER_US == pytest.approx(1700, abs=SERVO_JITTER_US)
    assert [edge.level for edge in emulator.edges() if edge.pin == 8] == [1, 0]


@pytest.mark.parametrize(("deed", "code"), [("reset", "board-reset"), ("unplug", "link-lost")])
def test_a_real_port_that_fails_gives_an_account(emulate, deed, code):
    emulator = emulate("uno")
    with pytest.raises(HaltedError, match="in doubt") as caught:
        run(
            RunRequest(load_rig("five-stepper"), emulator.port, CUBE),
            Saboteur(getattr(emulator, deed)),
        )
    assert caught.value.code == code


def test_the_cube_that_the_pins_leave_after_a_stop_is_offered(emulate):
    edits = [
        (f"{key}_steps_per_second = ", f"{key}_steps_per_second = 50 #") for key in ("start", "top")
    ]
    emulator, rig, cube = emulate("uno"), edited_rig("five-stepper", *edits), scrambled("R2")
    user = Saboteur(None)
    user.cancel = CancelToken(lambda: len(emulator.pulses(4)) > 25)
    with pytest.raises(HaltedError):
        run(RunRequest(rig, emulator.port, cube), user)
    quarters = round(len(emulator.pulses(4)) / 50)
    assert scrambled("R2" + " R" * quarters) in stored_runs()[-1].record.cubes


def test_a_run_that_is_paused_makes_every_step_once(emulate):
    emulator, user, rests = emulate("uno", speed_limit=3), Saboteur(None), []
    made = []
    user.acknowledged = lambda action, turns, cube: made.extend(turns)
    user.should_pause = lambda: bool(made) and not rests
    user.paused = rests.append
    job = RunRequest(load_rig("five-stepper"), emulator.port, scrambled("R F D L B R F D"))
    [plan] = run(job, user).plans
    planned = sum(abs(n) for action in plan.actions for _, n in action.segments[0].targets)
    assert (rests, len(emulator.pulses(3, 4, 5, 6, 7))) == ([True, False], planned)


def test_no_turn_is_made_until_the_loading_is_confirmed(cuberig, emulate, typing):
    emulator = emulate("uno")
    typing()
    ran = cuberig("run", "--rig", "five-stepper", "--port", emulator.port, CUBE.facelets, "--json")
    assert (ran.status, ran.json["error"]["code"]) == (2, "not-confirmed")
    assert "centre on top" in ran.err
    assert emulator.pulses(3, 4, 5, 6, 7) == []


def test_a_pin_that_the_board_lacks_is_named(cuberig, emulate):
    ran = cuberig(
        "run", "--rig", "six-stepper", "--port", emulate("uno").port, "--scramble", "R", "--yes"
    )
    assert "motors.U.step_pin is pin 54, but this board (uno) has pins up to 19" in ran.err


def test_flash_and_ram(images, uno, layer, capsys):
    emulator, link = uno
    commands(link, "PCA 64 121 25000", "PCASERVO s1 0 400 2600 500", "LAMP l0 17 1 5000")
    commands(link, *(f"STEPPER m{n} {2 + n} 8 9 1 0 900 4000 90000" for n in range(5)))
    commands(link, "COILS m5 13 14 15 16 1 1 0 900 4000 90000")
    commands(link, "SERVO s0 10 400 2600 500", "ARM 60000")
    steps = " ".join(f"m{n}=9000" for n in range(6))
    commands(link, *[f"MOVE s0=400 s1=400 +0 s0=900 s1=2600 l0=100 {steps} +0"] * 2)
    commands(link, *["WAIT 9 3"] * 100)
    static = int(re.search(r"Global variables use (\d+)", images(layer).sizes)[1])
    stack = 0x8FF - emulator.lowest_stack_address
    with capsys.disabled():
        for name in [layer, *["mega"] * (layer == "uno")]:
            print(f"\n{name}: {images(name).sizes}", end="")
        print(f"\n{layer}: the stack reached {stack} bytes, leaving {2048 - static - stack} free")
    assert 2048 - static - stack >= (400 if layer == "uno" else 300)

    elf = images(layer).hex_file.with_suffix(".elf")
    assert "malloc" not in subprocess.check_output(["avr-nm", elf], text=True)


@pytest.mark.parametrize(
    ("board", "bootloader"),
    [("uno", "optiboot/optiboot_atmega328.hex"), ("mega", "stk500v2/stk500boot_v2_mega2560.hex")],
)
def test_flashing_through_the_bootloader(cuberig, emulate, monkeypatch, board, bootloader):
    # On a busy machine the chip, and so its bootloader's wait, runs slower than real time.
    monkeypatch.setattr("cuberig.robot.controllers.firmware.client.BOOT_SECONDS", 30)
    emulator = emulate(board, CORE / "bootloaders" / bootloader)
    flashed = cuberig("firmware", "flash", "--board", board, "--port", emulator.port)
    assert flashed.status == 0, flashed.err
    assert "now runs firmware 3" in flashed.out
    ran = cuberig(
        "run", "--rig", "five-stepper", "--port", emulator.port, "--scramble", "R", "--yes"
    )
    assert (ran.status, len(emulator.pulses(4))) == (0, 50), ran.err


@pytest.mark.parametrize("junk", [b"x\n", Line(7, ("STATUS",)).encode()], ids=["junk", "commands"])
def test_a_stop_is_not_lost_behind_a_flood(uno, junk):
    emulator, link = uno
    rate = min(9000, int(link.greet().rate))
    for lines in range(300, 304):
        commands(link, *(f"STEPPER m{n} {2 + n} 9 0 1 0 {rate} {rate} 100" for n in range(3)))
        commands(link, "CLEAR", "ARM 60000", "MOVE m0=32000 m1=32000 m2=32000 +0")
        link.transport.write(junk * lines + protocol.STOP + b"\n")
        emulator.run_for(0.7)
        assert link.status().fault == protocol.STOPPED
        link.greet()
