"""The firmware's controller: its rig-file rules, its twin, and boards that behave otherwise."""

from itertools import product

import pytest

from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.controllers.driver import RigListener
from cuberig.robot.controllers.firmware import configuration
from cuberig.robot.controllers.firmware.client import ProtocolClient
from cuberig.robot.controllers.firmware.driver import FirmwareDriver
from cuberig.robot.controllers.firmware.protocol import Identity, Line, Status
from cuberig.robot.controllers.firmware.twin import BOOT_SECONDS, SimBoard
from cuberig.robot.controllers.firmware.wiring import BoardSettings
from cuberig.robot.controllers.transport import LineTransport
from cuberig.robot.motion import Action, Segment
from cuberig.robot.sim.build import build_mechanism
from cuberig.robot.sim.port import SimPort
from tests.support import edited_rig, edited_rig_text, refused, scrambled

OLD_GREETING = Line(0, ("READY", "protocol=1", "firmware=1", "board=old", "pins=20")).encode()


def test_a_greeting_left_in_the_usb_chip_does_not_end_the_wait_for_the_bootloader():
    with SimPort(SimBoard()) as port:
        port.device.output += OLD_GREETING
        assert ProtocolClient(LineTransport(port)).listen().board == "sim"
        assert port.device.now >= BOOT_SECONDS


@pytest.mark.parametrize("noise", [b"\xff\x00", OLD_GREETING[:20]])
def test_noise_from_the_reset_does_not_hide_the_greeting(noise):
    with SimPort(SimBoard()) as port:
        port.device.output += noise
        assert ProtocolClient(LineTransport(port)).listen().board == "sim"


def test_a_board_with_no_bootloader_is_still_heard():
    with SimPort(SimBoard()) as port:
        port.device.run_until(BOOT_SECONDS)
        port.device.output[:] = OLD_GREETING
        assert ProtocolClient(LineTransport(port)).listen().board == "old"


@pytest.mark.parametrize("reply", ["OK", "OK done=x queued=0 fault=none ms=1"])
def test_a_reply_without_its_numbers_is_an_error(reply):
    with refused("protocol-version"):
        Status.read(Line(1, tuple(reply.split())))


def test_a_board_whose_host_has_died_starts_no_action_five_seconds_later():
    seen = []
    with SimPort(SimBoard(seen.append)) as port:
        client = ProtocolClient(LineTransport(port))
        FirmwareDriver(client, BoardSettings(), RigListener()).start(load_rig("cubotino").joints)
        client.command("MOVE", "s0=1600", "+5000")
        client.command("MOVE", "s0=1900", "+0")
    assert [signals.widths for signals in seen] == [{9: 1600}]


def driving(port, joints, clock=None):
    transport = LineTransport(port, None, clock or (lambda: port.device.now), port.sleep)
    driver = FirmwareDriver(
        ProtocolClient(transport), BoardSettings(allow_led_pin=True), RigListener()
    )
    driver.start(joints)
    return driver


def test_a_host_that_was_suspended_does_not_blame_the_board():
    rig = load_rig("cubotino")
    with SimPort(SimBoard()) as port:
        # The reply to the first WAIT is a minute old by the time that it is read.
        driver = driving(port, rig.joints, lambda: port.device.now + 60 * (port.device.now > 2))
        assert (
            driver.perform([rig.homing()._replace(segments=(Segment((), 1500),))], lambda *_: None)
            > 1
        )


def test_a_slow_sweep_is_no_stall_even_if_its_time_was_not_known():
    rig = edited_rig("cubotino", ("[holder]", "[holder]\nspeed_us_per_second = 100"))
    sweeps = [
        Segment((("holder", us),), 0)
        for us in (rig.holder.clockwise_us, rig.holder.anticlockwise_us)
    ]
    with SimPort(SimBoard()) as port:
        action = Action("sweep", (), tuple(sweeps), 0, None)
        assert driving(port, rig.joints).perform([action], lambda *_: None) > 8


def test_a_command_that_could_lose_a_byte_unnoticed_is_sent_another_way():
    words = ("MOVE", "s0=1750", "+75", "s1=577", "+75", "s1=657", "+75", "s0=1988", "+75")
    line, sent = Line(153, words), []
    assert Line.decode(line.encode().replace(b"1988", b"188")).words[7] == "s0=188"
    with SimPort(SimBoard()) as port:
        port.write = sent.append
        client = ProtocolClient(LineTransport(port))
        client.listen()
        client._number = 152
        with refused("link-lost"):
            client.command(*words)
    assert Line.decode(sent[0]) == line
    for n, times in product(range(len(sent[0]) - 1), (0, 2)):
        assert Line.decode(sent[0][:n] + sent[0][n : n + 1] * times + sent[0][n + 1 :]) is None


COILS, UNO = "four-wire-six-stepper", "uno-six-stepper"
ON_A_PCA9685 = [("pin = 10", "channel = 3"), ("\n[lid]", "\n[controller]\naddress = 0x41\n[lid]")]
WITH_A_LAMP = ("\n[lid]", "\n[lamp]\npin = 13\n[lid]")


@pytest.mark.parametrize(
    ("name", "edits", "says"),
    [
        (COILS, [("[2, 3, 4, 5]", "[2, 3, 4]")], "motors.F: coil_pins must be four"),
        (COILS, [("[2, 3, 4, 5]", "[2, 3, 4, 4]")], "four different pins"),
        (COILS, [("[2, 3, 4, 5]", "[2, 3, 4, 6]")], "R.coil_pins and motors.F.coil_pins .* pin 6"),
        (COILS, [("[2, 3, 4, 5]", "[2, 3, 4, 1]")], "coil_pins.4 is 1"),
        (COILS, [("[2, 3, 4, 5]", "[2, 3, 4, 5], dir_pin = 30")], "has no step_pin"),
        (COILS, [("microsteps = 1", "microsteps = 4")], "must be 1, or 2 for half steps"),
        (UNO, [("revolution = 200", "revolution = 6404")], "at most 51200"),
        (COILS, [("allow_led_pin = true", "")], "U.coil_pins has pin 13.*twitch"),
        (UNO, [("allow_led_pin = true", "")], "U.step_pin is pin 13.*step the.*allow_led_pin"),
        (UNO, [("step_pin = 3, ", "")], "L.step_pin is missing"),
        ("cubotino", [*ON_A_PCA9685, ("pin = 9", "channel = 3")], "both channel 3"),
        ("cubotino", [*ON_A_PCA9685, ("pin = 9", "pin = 9\nchannel = 0")], "not both"),
        ("cubotino", [*ON_A_PCA9685, ("0x41", "0x70")], "every PCA9685"),
        ("cubotino", [WITH_A_LAMP, ("pin = 13", "pin = 9")], "lid.pin and lamp.pin"),
        ("cubotino", [WITH_A_LAMP, ("= 13", "= 4\nbrightness_percent = 10")], "must be 100"),
    ],
)
def test_wiring_that_cannot_work_is_named(name, edits, says):
    with refused("bad-rig-file", says):
        edited_rig(name, *edits)


@pytest.mark.parametrize(
    ("board", "says"),
    [
        ({"sda": "8", "scl": "9"}, "lid.pin is pin 9, but .* needs pins 8 and 9 for the PCA9685"),
        ({"led": "9"}, "lid.pin is pin 9, which the bootloader pulses"),
    ],
)
def test_a_boards_own_special_pins_are_kept_clear(board, says):
    rig = edited_rig("cubotino", *ON_A_PCA9685)
    with refused("bad-rig-file", says):
        configuration.check_board(
            Identity("1", "3", "x", "30", **board), rig.joints, rig.controller
        )


def test_a_pin_that_only_the_board_knows_to_refuse_is_named(monkeypatch):
    monkeypatch.setattr("cuberig.robot.controllers.firmware.twin_outputs.PINS", range(10, 70))
    with SimPort(SimBoard()) as port, refused("bad-rig-file", "cannot use pin 9 for lid"):
        driving(port, load_rig("cubotino").joints)


@pytest.mark.parametrize(
    ("order", "steps"),
    [("2, 3, 4, 5", 512), ("3, 4, 5, 2", 512), ("5, 4, 3, 2", -512), ("2, 4, 3, 5", 0)],
)
def test_coils_turn_the_motor_only_in_phase_order(order, steps):
    told, built, moved = edited_rig(COILS, ("2, 3, 4, 5", order)), load_rig(COILS), []
    mechanism = build_mechanism(built, scrambled(""))
    mechanism.drive = moved.append
    with SimPort(built.controller.twin(mechanism)) as port:
        turn = Action("F", (), (Segment((("motors.F", 512),), 0),), 0, None)
        driving(port, told.joints).perform([turn], lambda *_: None)
    assert [motion.get("motors.F", 0) for motion in moved] == [steps]


@pytest.mark.usefixtures("first_answer")
def test_half_steps_turn_a_face_just_as_far():
    rig, cube = edited_rig(COILS, ("microsteps = 1", "microsteps = 2")), scrambled("R U'")
    bench = SimBench(rig, "sim://", cube)
    run(RunRequest(rig, "sim://", cube), JobListener(), bench)
    assert bench.mechanism.is_solved


@pytest.mark.usefixtures("first_answer")
@pytest.mark.parametrize(("clock_hz", "solves"), [(25_000_000, True), (26_600_000, False)])
def test_a_pca9685_needs_its_true_clock(clock_hz, solves):
    built, cube = edited_rig("cubotino", *ON_A_PCA9685), scrambled("R U")
    told = edited_rig("cubotino", *ON_A_PCA9685, ("0x41", f"0x41\nclock_hz = {clock_hz}"))
    bench = SimBench(built, "sim://", cube)
    [plan] = run(RunRequest(built, "sim://", cube), JobListener(), bench).plans
    mechanism = build_mechanism(built, cube)
    with SimPort(built.controller.twin(mechanism)) as port:
        transport = LineTransport(port, None, lambda: port.device.now, port.sleep)
        driver = told.controller.driver(transport, RigListener())
        driver.start(told.joints)
        driver.perform(plan.actions, lambda *_: None)
    assert mechanism.is_solved == solves


@pytest.fixture
def lit():
    """A driver that has lit the lamp, while its user asked for a pause."""
    rig = edited_rig("cubotino", WITH_A_LAMP)
    mechanism = build_mechanism(rig, scrambled(""))
    with SimPort(rig.controller.twin(mechanism)) as port:
        driver = driving(port, rig.outputs)
        driver.listener.should_pause = lambda: True
        driver.listener.paused = pytest.fail
        driver.perform([rig.lighting(True)], lambda *_: None)
        assert not mechanism.is_dark
        yield rig, mechanism, port, driver


def test_a_release_puts_out_the_lamp(lit):
    _, mechanism, _, driver = lit
    driver.release()
    assert mechanism.is_dark


def test_pictures_that_outlast_the_lamp_are_not_trusted(lit):
    rig, mechanism, port, driver = lit
    port.sleep(4.1)
    assert mechanism.is_dark
    with refused("halted", "lamp.timeout_seconds"):
        driver.perform([rig.lighting(False)], lambda *_: None)


def test_doctor_checks_the_rig_against_the_board(cuberig, tmp_path):
    (path := tmp_path / "rig.toml").write_text(edited_rig_text("cubotino", *ON_A_PCA9685))
    assert "answers at address 0x41" in cuberig("doctor", "--rig", path, "--port", "sim://").out
    assert "may have stepped motors.U" in cuberig("doctor", "--rig", UNO, "--port", "sim://").out


def test_calibration_reverses_a_four_wire_motor(cuberig, typing, tmp_path):
    typing("n", *"yyyyy")
    path = tmp_path / "mine.toml"
    assert cuberig("calibrate", "--rig", COILS, "--port", "sim://", "--save", path).status == 0
    assert [joint.motor.forward_level for joint in load_rig(path).joints] == [1, 0, 0, 0, 0, 0]
