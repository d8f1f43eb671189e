"""Bring a new rig to life: flash its board, and make a first slow turn."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from cuberig.common.errors import InputError, Remedy, RigError
from cuberig.pipeline.bench import Bench, Chore, Prompt
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import RunJournal
from cuberig.pipeline.session import connect
from cuberig.robot.config.joints import Drive, ServoTable
from cuberig.robot.controllers.firmware import flashing
from cuberig.robot.controllers.firmware.controller import FirmwareController
from cuberig.robot.controllers.ports import AUTO, is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import turn

# A quarter turn then takes about a second, which leaves time to press Stop.
_SLOW_US_PER_SECOND = 800


def require_own_port(port: str) -> None:
    if port == AUTO or is_simulated(port):
        raise InputError("usage", "Flashing needs the board's own port.", hint=Remedy.NAME_PORT)


def flash_board(board: str, port: str) -> str:
    """Put cuberig's firmware on one of `flashing.BOARDS`, and say what it then reports."""
    require_own_port(port)
    sizes = flashing.flash(flashing.BOARDS[board], port)
    if (identity := FirmwareController().probe(port, ask=True)) is None:
        cause = "The upload finished, but the board did not greet."
        raise RigError("no-greeting", cause, hint="Check the kind of board.")
    return f"{sizes}\nThe board on {port} now runs firmware {identity.firmware}."


def try_a_turn(bench: Bench, listener: JobListener, saw: Callable[[str], bool]) -> None:
    """Slowly make the rig's easiest quarter turn and, if the user `saw` it go well, undo it."""
    rig, cube = slowed(bench.rig), Cube.solved(bench.rig.shape)
    planner = Planner(rig)
    plans = (planner.plan(cube, (turn(face, 1),)) for face in FACES if face != rig.undriven_face)
    plan = min(plans, key=lambda plan: plan.seconds)
    [move] = plan.moves
    load = f"Put a cube in the rig, white centre on top and green centre facing {rig.front}."
    layer = f"face with the {cube.colour_of(move.face)} centre"
    if not rig.shape.centres:
        load = f"Put a {rig.shape.name} in the rig, any way round. The front is {rig.front}."
        layer = f"layer that was at the {move.face.word}"
    with connect(planner, bench, listener) as session:
        session.load(Prompt(Chore.LOAD, load))
        # An unfinished run's cube may be this one, so its record no longer holds.
        RunJournal(rig, bench.port, None, listener, None)
        session.carry_out(plan, "Turning")
        if went_well := saw(
            f"Did the {layer} go a quarter turn "
            "clockwise, as you look at it, and stop square? If so, it will now be turned back."
        ):
            session.enter(Phase.TURNING)
            session.carry_out(planner.plan(cube, (move.inverse,), session.rig_state), "Turning")
    if not went_well:
        raise RigError("bad-turn", "The test turn went wrong.", hint=Remedy.CALIBRATE)


def slowed(rig: Rig) -> Rig:
    """The same rig with slow motors. Those that belong to a board's own sketch stay as they are."""

    def slow(table: Any) -> Any:
        if isinstance(table, dict):
            return {key: slow(value) for key, value in table.items()}
        if not isinstance(table, BaseModel):
            return table
        values = {key: slow(getattr(table, key)) for key in type(table).model_fields}
        if isinstance(table, ServoTable):
            speed = table.speed_us_per_second or _SLOW_US_PER_SECOND
            values["speed_us_per_second"] = min(speed, _SLOW_US_PER_SECOND)
        if isinstance(table, Drive):
            rate = min(table.start_steps_per_second, max(table.steps_per_revolution // 4, 10))
            values |= {"start_steps_per_second": rate, "top_steps_per_second": rate}
        # Built anew, since a copy would keep what was worked out from the old speeds.
        return table.model_construct(**values)

    slow_rig: Rig = slow(rig)
    return slow_rig.loaded_from(rig.file)
