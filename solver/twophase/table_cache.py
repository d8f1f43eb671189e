"""Keep the tables in one file: a line of JSON that lists the arrays, and then their bytes."""

import json
import mmap
import os
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from math import prod
from pathlib import Path
from threading import Lock
from uuid import uuid4

import numpy as np

from cuberig.common.errors import InputError
from cuberig.common.files import CACHE_VARIABLE, cache_folder
from cuberig.common.progress import Listener
from cuberig.solver.twophase.jit import on_compiling
from cuberig.solver.twophase.tables import VERSION, Tables, build_tables

FILE_NAME = f"fast-{VERSION}.tables"

_HEADER_BYTES = 4096
_ALIGNMENT = 64
_CHECKSUM_BYTES = 4
# A draft this old was left by a process that was killed.
_ABANDONED_SECONDS = 3600


# About how many functions Numba compiles for the search.
_COMPILATIONS = 20

_ready: dict[Path, Tables] = {}
_preparing = Lock()


def tables_path() -> Path:
    return cache_folder() / FILE_NAME


def ready_tables(listener: Listener, compile_search: Callable[[Tables], None]) -> Tables:
    """The tables, with the search compiled for them. Only a process's first call takes time."""
    path = tables_path()
    while not _preparing.acquire(timeout=0.05):
        listener.cancel.check()
    try:
        if path not in _ready:
            tables = _loaded_or_built(path, listener)
            _compile(tables, listener, compile_search)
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


def _loaded_or_built(path: Path, listener: Listener) -> Tables:
    def progress(done: int, total: int) -> None:
        listener.cancel.check()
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
            f"each time until there is room, or {CACHE_VARIABLE} names another folder."
        )
    return load_tables(path) or tables


def _compile(tables: Tables, listener: Listener, compile_search: Callable[[Tables], None]) -> None:
    task, begun = "Compiling the search", count()

    def progress() -> None:
        listener.cancel.check()
        listener.progress(task, min(next(begun), _COMPILATIONS - 1), _COMPILATIONS)

    with on_compiling(progress):
        compile_search(tables)
    if next(begun):
        listener.progress(task, _COMPILATIONS, _COMPILATIONS)


def load_tables(path: Path) -> Tables | None:
    """The file mapped into memory, or None if it is missing or in any way damaged.

    Kernels trust every entry, so the checksum is always checked.
    """
    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):
        return None
    checksum = int.from_bytes(data[-_CHECKSUM_BYTES:])
    if len(data) < _HEADER_BYTES or zlib.crc32(data[:-_CHECKSUM_BYTES]) != checksum:
        return None
    header = json.loads(bytes(data[:_HEADER_BYTES]))
    if header["format"] != VERSION:
        return None
    arrays, offset = {}, _HEADER_BYTES
    for name, (dtype, shape) in header["arrays"].items():
        arrays[name] = np.frombuffer(data, dtype, prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes + _padding(arrays[name].nbytes)
    return Tables(**arrays)


def save_tables(tables: Tables, path: Path) -> None:
    """Others see the whole file or none of it, so several processes may save at once."""
    arrays = {name: (array.dtype.str, array.shape) for name, array in tables._asdict().items()}
    header = json.dumps({"format": VERSION, "arrays": arrays}).ljust(_HEADER_BYTES - 1) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(path)
    draft = path.with_name(f"{path.name}.{uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            checksum = 0
            for part in (header.encode(), *(array.tobytes() for array in tables)):
                for chunk in (part, bytes(_padding(len(part)))):
                    file.write(chunk)
                    checksum = zlib.crc32(chunk, checksum)
            file.write(checksum.to_bytes(_CHECKSUM_BYTES))
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


def _remove_abandoned_drafts(path: Path) -> None:
    for draft in path.parent.glob(f"{path.name}.*.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
