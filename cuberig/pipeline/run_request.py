"""What a run is asked to do, and where its cube and its cameras come from."""

from dataclasses import dataclass, field, replace

from cuberig.common.errors import AmbiguityError, InputError, Remedy
from cuberig.common.words import listed
from cuberig.pipeline.cameras.sources import own_cameras, saved_pictures
from cuberig.pipeline.listener import JobListener, chosen
from cuberig.pipeline.record import StoredRun, run_to_resume
from cuberig.pipeline.scan import ScanRequest, scan
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.controllers.ports import SIMULATED, is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.planning.planner import MotionPlan, Planner
from cuberig.robot.planning.scan import cameras_of, plan_scan
from cuberig.solver.model.colours import WESTERN_SCHEME, Scheme
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.goals import goal_for
from cuberig.solver.model.legend import can_be_scanned, in_english

NO_CAMERA = "none"


@dataclass(frozen=True)
class RunRequest:
    """The cube is given, scanned by hand, resumed from the rig's record, or seen by its `cameras`.

    With a `scan`, even an empty one, a camera that cannot be the rig's is held by hand. `pick` is
    for a resumed run that has several candidates, and `run_id` for one that is not the rig's last.
    `cameras` of None are the devices in the rig's file, which `NO_CAMERA` leaves unused. Saved
    pictures may stand in for them, on a simulated rig. `plan` is one already made for `cube`.
    A `dry_run` is simulated whatever the `port`, and keeps no record.
    """

    rig: Rig
    port: str
    cube: Cube | None = None
    scan: ScanRequest | None = None
    resume: bool = False
    run_id: str | None = None
    pick: int | None = None
    cameras: tuple[str, ...] | None = ()
    options: SolverOptions = field(default_factory=SolverOptions)
    plan: MotionPlan | None = None
    dry_run: bool = False

    @property
    def resumed(self) -> StoredRun:
        return run_to_resume(self.rig, self.port, self.run_id)

    @property
    def may_use_vision(self) -> bool:
        cameras = self.rig.devices if self.cameras is None else self.cameras
        return bool(cameras or not self.cube)

    @property
    def port_to_open(self) -> str:
        return SIMULATED if self.dry_run else self.port


def is_in_rig(camera: str, rig: Rig, port: str) -> bool:
    """A real camera cannot see into a simulated rig, nor one whose file gives it no place."""
    return is_simulated(camera) or (rig.has_camera and not is_simulated(port))


def with_cube(request: RunRequest, listener: JobListener) -> RunRequest:
    """With the cube from any scan by hand or record, and only those cameras that are the rig's."""
    request = _with_own_cameras(request, listener)
    cube, cameras, options = request.cube, request.cameras or (), request.options
    if by_hand := request.scan:
        is_given = bool(cube or request.resume or by_hand.sources)
        if cameras and not is_in_rig(cameras[0], request.rig, request.port_to_open):
            if len(cameras) == 1 and (by_hand.sources or not is_given):
                by_hand, cameras = replace(by_hand, camera=cameras[0]), ()
            elif request.dry_run and is_given:
                listener.notice("A real camera cannot see into a dry run, so it is not opened.")
                cameras = ()
        if by_hand.sources or by_hand.camera is not None:
            cube = scan(replace(by_hand, for_rig=True), listener).cube
        else:
            _require_no_advice(by_hand, request.rig, len(cameras))
    if request.resume:
        stored = request.resumed
        record, request = stored.record, replace(request, run_id=stored.id)
        if not cube:
            request.rig.require_size(record.cubes[0])
            listener.notice(f"The run to resume is {stored.id}: {stored}.")
        options = replace(options, goal=options.goal or record.goal_cube)
        if record.in_doubt and not cube:
            listener.notice(
                f"The run stopped around {listed(record.in_doubt)}. Square up any layer."
            )
        if not (cube := cube or chosen(record.cubes, request.pick, listener)):
            cause = f"The cube may be in any of {len(record.cubes)} states."
            raise AmbiguityError("ambiguous-resume", cause, hint=Remedy.PICK_RESUMED)
    if cube:
        request.rig.require_size(cube)
    # A goal of the wrong size is refused now too, though the rig may have yet to scan its cube.
    goal_for(Cube.solved(request.rig.shape), options.goal)
    return replace(request, cube=cube, scan=None, cameras=cameras, options=options)


def _with_own_cameras(request: RunRequest, listener: JobListener) -> RunRequest:
    """With the rig file's cameras if none is named, and saved pictures replaced by their cube."""
    rig, port, by_hand = request.rig, request.port_to_open, request.scan or ScanRequest()
    cameras = own_cameras(rig, port) if request.cameras is None else request.cameras
    if cameras == (NO_CAMERA,):
        return replace(request, cameras=())
    if not (sources := saved_pictures(cameras)):
        return replace(request, cameras=cameras)
    if request.cube or request.resume or by_hand.sources:
        listener.notice("Saved pictures cannot check a cube, so they are not used.")
        return replace(request, cameras=())
    if not is_simulated(port):
        cause = "Saved pictures do not show the cube that is in a real rig, so nothing moved."
        raise InputError("usage", cause, hint="Try them in a dry run, or name the rig's cameras.")
    _require_no_advice(replace(by_hand, pick=None), rig, len(sources))
    # Imported here so that a run with no camera does not wait for OpenCV.
    from cuberig.pipeline.cameras.scan import scan_saved

    planner = Planner(rig)
    scheme = scheme_to_load(request, planner, len(sources), listener) or WESTERN_SCHEME
    cube = scan_saved(planner, sources, in_english(scheme), by_hand.pick, listener)
    listener.notice("This cube was read from saved pictures, and is put in the simulated rig.")
    return replace(request, cube=cube, scan=None, cameras=())


def _require_no_advice(by_hand: ScanRequest, rig: Rig, cameras: int) -> None:
    """What helps a scan by hand has no meaning for the rig's own cameras."""
    if by_hand.fixes:
        cause = "Only a scan that is made by hand can be corrected."
        raise InputError("usage", cause, hint="Scan the cube first, or correct nothing.")
    if by_hand.order or by_hand.pick:
        cause = "A rig's camera sees the faces in a known order, and so gives just one cube."
        raise InputError("usage", cause, hint="Give no order, and pick none.")
    if cameras and by_hand.mirrored is not None:
        _require_mirroring(rig, cameras, by_hand.mirrored)


def _require_mirroring(rig: Rig, cameras: int, mirrored: bool) -> None:
    if any(mount.mirrored != mirrored for mount in cameras_of(rig, cameras)):
        cause = "Whether a rig's own camera mirrors its pictures is a setting in the rig file."
        hint = f"Put `mirrored = {str(mirrored).lower()}` in that camera's table instead."
        raise InputError("usage", cause, hint=hint)


def scheme_to_load(
    request: RunRequest, planner: Planner, cameras: int, listener: JobListener
) -> Scheme | None:
    """The colours that must face each way, or None if the camera will see for itself."""
    if request.cube is None and not cameras:
        raise InputError("usage", "A run needs a cube's state, or a camera to read it with.")
    # Planned for either size, so that cameras which cannot see enough are refused now.
    showing = plan_scan(planner, planner.loaded, cameras, listener.cancel) if cameras else None
    if not request.rig.shape.centres:
        return None
    # A goal is painted in its own colours only if the cube is loaded the same way round.
    model = request.cube or request.options.goal
    scheme = model.scheme if model else None
    if not showing or showing.sees_every_centre:
        return scheme
    if scheme and not can_be_scanned(scheme):
        cause = "This rig's camera cannot see every centre, so it must be told their colours."
        raise InputError("unknown-colour", cause, hint=Remedy.DROP_CAMERA)
    return scheme or WESTERN_SCHEME
