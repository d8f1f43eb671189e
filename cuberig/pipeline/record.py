"""Where each unfinished run has got to, kept on disk so that it can be resumed.

A run has a file of its own, whose stem is its id. The file goes when the run is finished or the
user discards it. One that a later run has outdated is only renamed, and is resumed only by its id.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count, product
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from cuberig.common.errors import InputError, Remedy
from cuberig.common.files import read_text, state_folder, state_path, write_atomically
from cuberig.common.progress import Listener
from cuberig.robot.controllers.ports import is_another_port, is_simulated
from cuberig.robot.mechanisms.base import Rig
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import Cube, lettered
from cuberig.solver.model.geometry import THREE, Face
from cuberig.solver.model.goals import goal_for
from cuberig.solver.model.moves import Move, Moves
from cuberig.solver.model.validation import validate

# A 2x2 has format 2, so that a release that cannot read its record says why.
FORMAT, _FORMAT_OF_A_3X3 = 2, 1
_MOST_BYTES = 100_000
_REPLACED = ".replaced"

_Facelets = Annotated[str, Field(pattern="^([URFDLB]{54}|[URFDLB]{24})$")]


class _Versioned(BaseModel):
    format: Annotated[int, Field(ge=1)]


class RunRecord(_Versioned):
    """Once its layers are squared, the cube is in one of the `candidates` states.

    `goal` is the state that it was being turned to, if one was given. The first release wrote no
    `rig_file` or `port`.
    """

    rig: str
    rig_file: str | None = None
    port: str | None = None
    scheme: Annotated[list[Colour], Field(min_length=6, max_length=6)]
    candidates: Annotated[list[_Facelets], Field(min_length=1)]
    in_doubt: list[str]
    goal: _Facelets | None = None

    @property
    def cubes(self) -> list[Cube]:
        return [self._cube(state) for state in self.candidates]

    @property
    def goal_cube(self) -> Cube | None:
        return None if self.goal is None else self._cube(self.goal)

    def _cube(self, facelets: str) -> Cube:
        return validate([self.scheme[Face(letter).number] for letter in facelets])


def load_record(path: Path) -> RunRecord:
    text = read_text(path, _MOST_BYTES)
    try:
        if _Versioned.model_validate_json(text).format > FORMAT:
            raise InputError(
                "bad-record", f"{path} is from a newer cuberig.", hint="Upgrade to resume it."
            )
        return RunRecord.model_validate_json(text)
    except ValidationError as error:
        cause = f"{path} is damaged or is not a run record."
        raise InputError("bad-record", cause, hint="Scan the cube again instead.") from error


class StoredRun(NamedTuple):
    """`content` is the error that reading it gave, if it is damaged or of a newer format."""

    path: Path
    saved: datetime
    content: RunRecord | InputError

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def is_replaced(self) -> bool:
        return _REPLACED in self.path.name

    @property
    def record(self) -> RunRecord:
        if isinstance(self.content, InputError):
            raise self.content
        return self.content

    @property
    def place(self) -> tuple[str | None, str | None]:
        """Its rig file and port, where it gives them."""
        content = self.content
        return (content.rig_file, content.port) if isinstance(content, RunRecord) else (None, None)

    def __str__(self) -> str:
        if isinstance(self.content, InputError):
            return self.content.message
        where = " on ".join(filter(None, self.place)) or self.content.rig
        return f"{where}, stopped {self.saved:%Y-%m-%d %H:%M}"


def stored_runs(pattern: str = "*") -> list[StoredRun]:
    """Oldest first. The `pattern` is for ids."""
    runs = []
    for path in state_folder().glob(f"{pattern}.json"):
        # Another process may finish its run meanwhile.
        with suppress(OSError):
            if path.name.startswith(("run-", "sim-")):
                saved = datetime.fromtimestamp(path.stat().st_mtime)
                try:
                    runs.append(StoredRun(path, saved, load_record(path)))
                except InputError as error:
                    runs.append(StoredRun(path, saved, error))
    return sorted(runs, key=lambda run: run.saved)


def discard_runs(ids: Sequence[str]) -> None:
    """The id "replaced" stands for every run that is."""
    runs = stored_runs()
    chosen = [_with_id(runs, run_id) for run_id in ids if run_id != "replaced"]
    for run in chosen + [run for run in runs if run.is_replaced and "replaced" in ids]:
        try:
            run.path.unlink(missing_ok=True)
        except OSError as error:
            cause = f"Cannot delete {run.path}: {error.strerror}."
            raise InputError("unwritable-file", cause, hint="Check its permissions.") from error


def _with_id(runs: Sequence[StoredRun], run_id: str) -> StoredRun:
    for run in runs:
        if run.id == run_id:
            return run
    cause = f"There is no unfinished run called {run_id!r}."
    raise InputError("nothing-to-resume", cause, hint=Remedy.LIST_RUNS)


def run_to_resume(rig: Rig, port: str, run_id: str | None = None) -> StoredRun:
    """The one with this id, or else this rig file's. A simulated rig's runs are kept apart."""
    if run_id is not None:
        run = _with_id(stored_runs(), run_id)
        if not run.id.startswith(_kind(port)):
            cause = f"{run_id} was on a {'real' if is_simulated(port) else 'simulated'} rig."
            raise InputError("usage", cause, hint="Resume it on the same kind of port.")
        return run
    if own := _runs_of(rig, port):
        return own[-1]
    error = InputError("nothing-to-resume", f"There is no unfinished run of {rig.file}.")
    hint = "Scan the cube, or type its state."
    raise error.add_hints(hint, Remedy.LIST_RUNS if stored_runs() else None)


def _runs_of(rig: Rig, port: str) -> list[StoredRun]:
    """Those that a run on this rig may resume, and that it otherwise replaces."""

    def is_own(run: StoredRun) -> bool:
        rig_file, its_port = run.place
        if rig_file is None:
            return run.id == state_path(_kind(port), rig.name, "").name
        # A board that is plugged in again may get a new name, but its old one is then gone.
        return rig_file == rig.file and not is_another_port(its_port or port, port)

    runs = [run for run in stored_runs(f"{_kind(port)}-*") if not run.is_replaced and is_own(run)]
    return sorted(runs, key=lambda run: isinstance(run.content, RunRecord))


class RunJournal:
    """Keeps one run's record. A resumed run goes on in the file that it was `resumed` from."""

    def __init__(
        self, rig: Rig, port: str, goal: Cube | None, listener: Listener, resumed: Path | None
    ) -> None:
        self._rig, self._port, self._goal, self._listener = rig, port, goal, listener
        self._path = resumed
        self.is_kept = True
        for run in _runs_of(rig, port):
            if run.path != resumed and isinstance(run.content, RunRecord):
                self._set_aside(run.path, "This rig had an unfinished run.")

    def save(self, states: Sequence[Cube], turns: Sequence[Moves], in_doubt: Sequence[str]) -> None:
        """The actions `in_doubt` make these `turns`, from each of the `states` to the next."""
        if not self.is_kept:
            return
        between = (cube for pair in zip(states, turns, strict=False) for cube in _part_way(*pair))
        # A 2x2's own letters change their colours as it turns, so all are given the first's.
        scheme = states[0].scheme
        candidates = (lettered(cube.colours, scheme) for cube in (*states, *between))
        record = RunRecord(
            format=_FORMAT_OF_A_3X3 if states[0].shape is THREE else FORMAT,
            rig=self._rig.name,
            rig_file=self._rig.file,
            port=self._port.partition("?")[0],
            scheme=list(scheme),
            candidates=list(dict.fromkeys(candidates)),
            in_doubt=list(in_doubt),
            goal=goal_for(states[0], self._goal).facelets if self._goal else None,
        )
        try:
            self._write(record.model_dump_json(indent=1) + "\n")
        except InputError as error:
            # A full disk need not stop the run, but an outdated record must not be offered.
            self.is_kept = False
            self._listener.notice(f"{error.message} This run goes on, but cannot be resumed.")
            self.outdate()

    def outdate(self) -> None:
        """The cube is not as the record says."""
        if self._path:
            self._set_aside(self._path, "The record of this run no longer holds.")
        self._path = None

    def finish(self) -> None:
        if self._path:
            with suppress(OSError):
                self._path.unlink()
        self._path = None

    def _write(self, text: str) -> None:
        if self._path is None or _REPLACED in self._path.name:
            path = _claim(state_path(_kind(self._port), self._rig.name, ""))
            try:
                write_atomically(path, text, durable=False)
            except BaseException:
                with suppress(OSError):
                    path.unlink()
                raise
            self.finish()
            self._path = path
        else:
            # Written at every action, so it cannot wait for the disk.
            write_atomically(self._path, text, durable=False)

    def _set_aside(self, path: Path, why: str) -> None:
        if _REPLACED not in path.name:
            with suppress(OSError):
                kept = path.replace(_claim(path.with_name(path.name.split(".")[0] + _REPLACED)))
                self._listener.notice(f"{why} It is kept as {kept.stem}: see `cuberig runs`.")


def _kind(port: str) -> str:
    return "sim" if is_simulated(port) else "run"


def _claim(stem: Path) -> Path:
    """An empty file with the first free name of STEM.json, STEM.2.json and so on."""
    for number in count(1):
        path = stem.with_name(f"{stem.name}{f'.{number}' * (number > 1)}.json")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
        except OSError:
            # Writing to it will fail too, and say why.
            break
    return path


def _part_way(cube: Cube, turns: Moves) -> Iterator[Cube]:
    """What squaring may leave of an action that was cut short. Its layers move independently.

    A half turn may have gone a quarter either way, since a controller may choose its direction.
    """
    stages = [range(4) if move.quarters == 2 else (0, move.quarters) for move in turns]
    for amounts in product(*stages):
        yield cube.apply(Move(move.layer, n) for move, n in zip(turns, amounts, strict=True) if n)
