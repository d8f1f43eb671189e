"""`cuberig run`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.candidates import chosen
from cuberig.cli.commands.plan import plan_fields, show_actions
from cuberig.cli.commands.scan import ScanRequest, scan_one_cube
from cuberig.cli.inputs import cube_in_file, require_one, typed_cube
from cuberig.cli.solving import solving_of
from cuberig.cli.terminal.output import ExitStatus, Output, reporting
from cuberig.common.errors import AmbiguityError, InputError
from cuberig.common.words import counted, listed
from cuberig.solver.model.cube import Cube

if TYPE_CHECKING:
    from cuberig.pipeline.record import RunRecord
    from cuberig.pipeline.run import RunResult
    from cuberig.robot.mechanisms.base import Rig


def run(
    rig_name: options.RigName,
    state: options.State = None,
    port: options.OptionalPort = None,
    scan: Annotated[
        list[Path] | None,
        Option(metavar="SOURCE...", help="Photos, a folder, a video or a saved scan."),
    ] = None,
    cameras: Annotated[
        list[str] | None,
        Option(
            "--camera",
            metavar="CAMERA",
            help="A number, a URL or sim://. The rig's camera scans and checks the cube; give it "
            "twice for two. On a simulated rig, or one with no camera, you show it the cube.",
        ),
    ] = None,
    scramble: options.Scramble = None,
    file: Annotated[
        Path | None, Option(metavar="PATH", help="A text file with one state, or one net.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Finish this rig's last run.")] = False,
    order: options.Order = None,
    mirrored: options.Mirrored = None,
    pick: options.Pick = None,
    fix: options.Fix = None,
    method: options.Method = None,
    first: options.First = None,
    time_ms: options.TimeMs = None,
    max_moves: options.MaxMoves = None,
    threads: options.Threads = None,
    goal: options.Goal = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Open no port: print the actions, traffic and time.")
    ] = False,
    yes: Annotated[
        bool, Option("--yes", help="The cube is in the rig, the right way round: do not ask.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Solve a cube on a rig.

    Example: cuberig run --rig cubotino --port sim:// --scan my-photos/
    """
    from cuberig.cli.terminal.listener import Terminal
    from cuberig.pipeline.record import load_record, record_path
    from cuberig.pipeline.run import Job, run_job
    from cuberig.robot.config.rig_file import load_rig
    from cuberig.robot.controllers.ports import SIMULATED, is_simulated

    with reporting(as_json) as output, ExitStack() as stack:
        rig = load_rig(rig_name)
        solving = solving_of(method, first, time_ms, max_moves, threads, goal)
        if port is None and not dry_run:
            raise InputError("usage", "No port was given. Give --port, or use --dry-run.")
        record = record_path(rig.name, is_simulated(port or ""))
        sources = {
            # After --scan, further words are more photos.
            "STATE": None if scan else state or None,
            "--scramble": scramble,
            "--file": file,
            "--scan": scan or None,
            "--resume": resume or None,
        }
        is_given = any(source is not None for source in sources.values())
        require_one(sources if is_given else sources | {"--camera": cameras or None})

        port = SIMULATED if dry_run or port is None else port
        cameras = cameras or []
        in_hand = None
        if cameras and not is_in_rig(cameras[0], rig, port):
            if len(cameras) == 1 and (scan or not is_given):
                in_hand, cameras = cameras[0], []
            elif dry_run and is_given:
                cameras = []

        cube = None
        if fix and not scan and in_hand is None:
            raise InputError("usage", "--fix corrects a scan made by hand. Use it with --scan.")
        if scan or in_hand is not None:
            photos = [*(scan or ()), *map(Path, state or ())]
            request = ScanRequest(photos, in_hand, order, mirrored, pick, fix or ())
            if (found := scan_one_cube(output, request)) is None:
                return
            cube = found.cube
        elif resume:
            stopped = load_record(record)
            if (cube := _resumed_cube(output, stopped, pick)) is None:
                return
            solving = replace(solving, goal=solving.goal or stopped.goal_cube)
        elif file:
            cube = cube_in_file(file, order)
        elif state or scramble is not None:
            cube = typed_cube(state, scramble, order)

        job = Job(rig, port, cube)
        if cameras:
            from cuberig.pipeline.cameras import with_cameras

            job = stack.enter_context(with_cameras(job, cameras))
        job = replace(job, options=solving, record=None if dry_run else record, resumed=resume)
        with Terminal(output, yes) as terminal:
            result = run_job(job, terminal)
        if dry_run:
            output.say("", "Serial traffic (> to the board, < from it):", *terminal.lines)
            show_actions(output, result.plans[0])
            output.say("This was a dry run: no port was opened.")
        output.record(
            solved=result.solved,
            checked_by=result.checked_by,
            **plan_fields(result.cube, *result.plans),
            seconds=result.seconds,
            attempts=len(result.plans),
            **({"traffic": terminal.lines} if dry_run else {}),
        )
        show_outcome(output, result)


def is_in_rig(camera: str, rig: "Rig", port: str) -> bool:
    """A real camera cannot see into a simulated rig, nor one whose file gives it no place."""
    from cuberig.robot.controllers.ports import is_simulated

    has_place = bool(rig.camera or rig.cameras)
    return is_simulated(camera) or (has_place and not is_simulated(port))


def _resumed_cube(output: Output, record: "RunRecord", pick: int | None) -> Cube | None:
    if record.in_doubt:
        output.tell(f"The run stopped around {listed(record.in_doubt)}. Square up any layer.")
    cube = chosen(output, record.cubes, pick)
    if cube is None:
        message = (
            "Compare the cube with the candidates and give its number with --pick, or scan it."
        )
        output.fail(
            AmbiguityError("ambiguous-resume", message), fields={"candidates": record.candidates}
        )
    return cube


def show_outcome(output: Output, result: "RunResult") -> None:
    actions = counted(sum(len(plan.actions) for plan in result.plans), "action")
    clock = "simulated time" if result.checked_by == "simulator" else "turning"
    output.say(f"The rig made {actions} in {result.seconds:.1f} s of {clock}.")
    if result.solved:
        output.say(result.verdict, style="bold green" if result.checked_by else "")
    else:
        output.status = ExitStatus.RIG_FAULT
        advice = "Check the rig's grip and directions with `cuberig calibrate`."
        output.tell(f"{result.verdict} {advice}", style="red")
