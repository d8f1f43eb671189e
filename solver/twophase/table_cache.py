"""The tables' cache on disk, which one process at a time may build."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cuberig.common.errors import InputError
from cuberig.common.files import CACHE_VARIABLE, cache_folder, is_there
from cuberig.common.progress import Listener
from cuberig.solver.records import Record, load_record, save_record
from cuberig.solver.twophase.tables import TABLES, VERSION, build_tables

# The tables that this process has loaded, and compiled the search for.
in_memory: dict[Path, Record] = {}


def tables_path() -> Path:
    return cache_folder() / f"twophase-{VERSION}.npy"


def remove_tables() -> None:
    """Delete the tables of every version, the rigs' cost models, and any drafts."""
    in_memory.clear()
    folder = cache_folder()
    try:
        for pattern in ("twophase-*.npy*", "pocket-*.npy*", "costs-*.npy*", "fast-*.tables*"):
            for file in list(folder.glob(pattern)):
                file.unlink()
    except OSError as error:
        cause = f"Cannot delete the tables in {folder}: {error.strerror}."
        raise InputError("unwritable-file", cause, hint="Check its permissions.") from error


def load_or_build(path: Path, listener: Listener) -> Record:
    # The file appears whole or not at all, so a first look needs no lock.
    if (tables := _load(path)) is not None:
        return tables
    with _build_lock(path.with_name("twophase.lock"), listener):
        if (tables := _load(path)) is not None:
            return tables
        listener.notice(
            "The solver's tables are damaged, so they are being built again."
            if is_there(path)
            else "Building the solver's tables. This is needed only once, and takes under a minute."
        )
        tables = build_tables(listener)
        try:
            _save(tables, path)
        except InputError as error:
            listener.notice(
                f"{error.cause} The tables cannot be kept, and will be built each time until "
                f"there is room, or {CACHE_VARIABLE} names another folder."
            )
        return tables


@contextmanager
def _build_lock(path: Path, listener: Listener) -> Iterator[None]:
    """Wait for any other builder. Where no lock can be made, go on without one."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()  # On Windows, filelock may take a read-only folder for a held lock.
            lock, waiting = FileLock(path, timeout=0.1), False
            while not lock.is_locked:
                try:
                    held.enter_context(lock)
                except Timeout:
                    if not waiting:
                        listener.notice("Waiting for another cuberig to build the solver's tables.")
                    waiting = True
                    listener.cancel.check()
        yield


def _load(path: Path) -> Record | None:
    tables = load_record(path)
    return tables.view(TABLES) if tables is not None and tables.dtype == TABLES else None


def _save(tables: Record, path: Path) -> None:
    """The caller holds the lock, so any draft was left by a killed build and is deleted."""
    with suppress(OSError):
        for draft in path.parent.glob(f"{path.name}.*.tmp"):
            draft.unlink()
    save_record(tables, path)
