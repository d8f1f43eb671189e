"""`cuberig run`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.commands.scan import refuse_cameras
from cuberig.cli.commands.solve import plan_fields, show_actions
from cuberig.cli.hints import FLAGS
from cuberig.cli.inputs import CubeInput, require_one
from cuberig.cli.terminal.listener import Terminal
from cuberig.cli.terminal.output import ExitStatus
from cuberig.common.errors import InputError, RigError
from cuberig.common.words import counted
from cuberig.pipeline.scan import ScanRequest

if TYPE_CHECKING:
    from cuberig.pipeline.run import RunResult


@dataclass
class RunInput(CubeInput):
    file: Annotated[
        Path | None, Option(metavar="PATH", help="A text file with one state, or one net.")
    ] = None
    scan: Annotated[
        list[Path] | None,
        Option(metavar="SOURCE...", help="Photos, a folder, a video or a saved scan."),
    ] = None
    cameras: Annotated[
        list[str] | None,
        Option(
            "--camera",
            metavar="CAMERA",
            help="A number, a URL, picamera or sim://, once for each of the rig's cameras, which "
            "scan and check the cube. On a simulated rig you show it the cube, or give saved "
            "pictures. By default, the rig file's devices, which none leaves unused.",
        ),
    ] = None
    resume: Annotated[bool, Option("--resume", help="Finish this rig's last run.")] = False
    resume_id: Annotated[
        str | None, Option(metavar="ID", help="Finish this one of `cuberig runs`, on this rig.")
    ] = None
    mirrored: options.Mirrored = None
    pick: options.Pick = None
    fix: options.Fix = None

    def take_photos(self, has_cameras: bool) -> list[Path]:
        """After --scan, further words are more photos. Raises unless just one cube is given."""
        photos = [*self.scan, *map(Path, self.state or ())] if self.scan else []
        self.state = None if photos else self.state
        self.resume |= self.resume_id is not None
        sources = self.sources | {"--scan": photos or None, "--resume": self.resume or None}
        is_given = any(source is not None for source in sources.values())
        require_one(sources if is_given else sources | {"--camera": has_cameras or None})
        return photos


@command()
def run(
    terminal: Terminal,
    rig_name: options.RigName,
    given: RunInput,
    solving: options.Solving,
    port: options.OptionalPort = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Open no port: print the actions, traffic and time.")
    ] = False,
    yes: Annotated[
        bool, Option("--yes", help="The cube is in the rig, the right way round: do not ask.")
    ] = False,
) -> None:
    """Solve a cube on a rig.

    Example: cuberig run --rig cubotino --port sim:// --scan my-photos/
    """
    from cuberig.pipeline import run as job
    from cuberig.pipeline.run_request import NO_CAMERA, RunRequest
    from cuberig.robot.config.rig_file import load_rig

    rig, solver_options, terminal.yes = load_rig(rig_name), solving.options(terminal), yes
    if port is None and not dry_run:
        raise InputError("usage", "No port was given.", hint="Give --port, or use --dry-run.")
    has_cameras = bool(given.cameras or rig.devices) and given.cameras != [NO_CAMERA]
    refuse_cameras(terminal, photos := given.take_photos(has_cameras))
    by_hand = ScanRequest(photos, mirrored=given.mirrored, fixes=given.fix or ())
    is_typed = bool(given.state or given.file or given.scramble is not None)
    if photos or not (is_typed or given.resume):
        by_hand = replace(by_hand, order=given.order, pick=given.pick)
    else:
        unused = {"--pick": given.pick} if is_typed else {"--order": given.order}
        # A rig's camera may still check the cube.
        mirrored = None if has_cameras else given.mirrored
        terminal.note_unused({**unused, "--mirrored": mirrored}, "a scan")
    request = RunRequest(
        rig,
        port or "",
        cube=given.one_cube(rig),
        scan=by_hand,
        resume=given.resume,
        run_id=given.resume_id,
        pick=given.pick,
        cameras=tuple(given.cameras) if given.cameras else None,
        options=solver_options,
        dry_run=dry_run,
    )
    result = job.run(request, terminal)
    if dry_run:
        terminal.say("", "Serial traffic (> to the board, < from it):", *terminal.lines)
        show_actions(terminal, result.plans[0])
        terminal.say("This was a dry run: no port was opened.")
    terminal.record(
        solved=result.solved,
        checked_by=result.checked_by,
        **plan_fields(result.cube, *result.plans),
        seconds=result.seconds,
        attempts=len(result.plans),
        timed=result.is_timed,
        timing=dict(result.timing),
        **({"traffic": terminal.lines} if dry_run else {}),
    )
    show_outcome(terminal, result)


def show_outcome(terminal: Terminal, result: "RunResult") -> None:
    actions = counted(sum(len(plan.actions) for plan in result.plans), "action")
    clock = "simulated time" if result.checked_by == "simulator" else "turning"
    made = "was sent" if result.is_timed and not result.checked_by else "made"
    terminal.say(f"The rig {made} {actions} in {result.seconds:.1f} s of {clock}.")
    parts = ", ".join(f"{part} {seconds:.1f}" for part, seconds in result.timing.items())
    terminal.say(f"The whole run took {sum(result.timing.values()):.1f} s: {parts}.")
    try:
        terminal.say(result.verdict(), style="bold green" if result.checked_by else "")
    except RigError as error:
        terminal.status = ExitStatus.RIG_FAULT
        terminal.tell(error.worded(FLAGS), style="red")
