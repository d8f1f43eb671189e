"""Get the fast solver ready: load its tables from the user's cache folder, or build them."""

import os
from itertools import count
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from cuberig.common.errors import InputError
from cuberig.pipeline.listener import JobListener

if TYPE_CHECKING:
    from cuberig.solver.twophase.tables import Tables

FOLDER_VARIABLE = "CUBERIG_CACHE"

# About how many functions Numba compiles for the search.
_COMPILATIONS = 20

_ready: "dict[Path, Tables]" = {}
_preparing = Lock()


def fast_solver_fault() -> str | None:
    """Why the fast solver cannot run here, or None if it can."""
    try:
        import numba  # noqa: F401
    except (ImportError, OSError) as error:
        return f"The fast solver needs Numba, which cannot be loaded here ({error})"
    return None


def tables_path() -> Path:
    from cuberig.solver.twophase.table_cache import FILE_NAME

    folder = os.environ.get(FOLDER_VARIABLE) or user_cache_path("cuberig", appauthor=False)
    return Path(folder).expanduser() / FILE_NAME


def ready_tables(listener: JobListener) -> "Tables":
    """The tables, with the search compiled for them. Only a process's first call takes time."""
    path = tables_path()
    while not _preparing.acquire(timeout=0.05):
        listener.raise_if_stopped()
    try:
        if path not in _ready:
            tables = _loaded_or_built(path, listener)
            _compile_search(tables, listener)
            _ready[path] = tables
        return _ready[path]
    finally:
        _preparing.release()


def remove_tables() -> None:
    path = tables_path()
    _ready.pop(path, None)
    try:
        for file in path.parent.glob("fast-*.tables*"):
            file.unlink()
    except OSError as error:
        message = f"Cannot delete the tables in {path.parent}: {error.strerror}."
        raise InputError("unwritable-file", message) from error


def _loaded_or_built(path: Path, listener: JobListener) -> "Tables":
    from cuberig.solver.twophase.table_cache import load_tables, save_tables
    from cuberig.solver.twophase.tables import build_tables

    def progress(done: int, total: int) -> None:
        listener.raise_if_stopped()
        listener.progress("Building tables", done, total)

    if tables := load_tables(path):
        return tables
    listener.notice(
        "The solver's tables are damaged, so they are being built again."
        if os.path.exists(path)  # noqa: PTH110  Path.exists raises for a folder that is closed.
        else "Building the solver's tables. This is needed only once, and takes under a minute."
    )
    tables = build_tables(progress)
    try:
        save_tables(tables, path)
    except OSError as error:
        # Windows cannot replace a file that another process has just saved and mapped.
        if theirs := load_tables(path):
            return theirs
        listener.notice(
            f"The tables cannot be kept in {path.parent}: {error.strerror}. They will be built "
            f"each time until there is room, or {FOLDER_VARIABLE} names another folder."
        )
    return load_tables(path) or tables


def _compile_search(tables: "Tables", listener: JobListener) -> None:
    from cuberig.solver.twophase.jit import on_compiling
    from cuberig.solver.twophase.search import compile_search

    task, begun = "Compiling the search", count()

    def progress() -> None:
        listener.raise_if_stopped()
        listener.progress(task, min(next(begun), _COMPILATIONS - 1), _COMPILATIONS)

    with on_compiling(progress):
        compile_search(tables)
    if next(begun):
        listener.progress(task, _COMPILATIONS, _COMPILATIONS)
