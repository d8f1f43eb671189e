"""The tables' cache on disk, which one process at a time may build.

It is a .npy file of one record: a checksum, then a field for each table. Unlike .npz, it can be
memory-mapped, so it loads faster and processes share one copy.
"""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from cuberig.common.errors import InputError
from cuberig.common.files import CACHE_VARIABLE, cache_folder, is_there, write_atomically
from cuberig.common.progress import Listener
from cuberig.solver.twophase.symmetry import Array
from cuberig.solver.twophase.tables import VERSION, Tables, build_tables

# The tables that this process has loaded, and compiled the search for.
in_memory: dict[Path, Tables] = {}


def tables_path() -> Path:
    return cache_folder() / f"twophase-{VERSION}.npy"


def remove_tables() -> None:
    """Delete the tables of every version, and any drafts."""
    in_memory.clear()
    folder = cache_folder()
    try:
        for file in (*folder.glob("twophase-*.npy*"), *folder.glob("fast-*.tables*")):
            file.unlink()
    except OSError as error:
        cause = f"Cannot delete the tables in {folder}: {error.strerror}."
        raise InputError("unwritable-file", cause, hint="Check its permissions.") from error


def load_or_build(path: Path, listener: Listener) -> Tables:
    # The file appears whole or not at all, so a first look needs no lock.
    if tables := load_tables(path):
        return tables
    with _build_lock(path.with_name("twophase.lock"), listener):
        if tables := load_tables(path):
            return tables
        listener.notice(
            "The solver's tables are damaged, so they are being built again."
            if is_there(path)
            else "Building the solver's tables. This is needed only once, and takes under a minute."
        )
        tables = build_tables(listener)
        try:
            save_tables(tables, path)
        except InputError as error:
            listener.notice(
                f"{error.cause} The tables cannot be kept, and will be built each time until "
                f"there is room, or {CACHE_VARIABLE} names another folder."
            )
        return load_tables(path) or tables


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


def load_tables(path: Path) -> Tables | None:
    """None if the file is missing, damaged or of another version. Kernels trust every entry."""
    with suppress(Exception), path.open("rb") as file:  # A damaged header can raise anything.
        record = np.load(path, mmap_mode="r")
        if record["checksum"] == _checksum(file.read(record.offset), record):
            return Tables(*(np.asarray(record[name][0]) for name in Tables._fields))
    return None


def save_tables(tables: Tables, path: Path) -> None:
    """The caller holds the lock, so any draft was left by a killed build and is deleted."""
    with suppress(OSError):
        for draft in path.parent.glob(f"{path.name}.*.tmp"):
            draft.unlink()
    fields = [(name, table.dtype, table.shape) for name, table in tables._asdict().items()]
    record, header = np.zeros(1, np.dtype([("checksum", "u4"), *fields], align=True)), BytesIO()
    record[0] = (0, *tables)
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(record))
    record["checksum"] = _checksum(header.getvalue(), record)
    parts = (header.getvalue(), record.view(np.uint8).data)
    write_atomically(path, lambda file: file.writelines(parts), durable=False)


def _checksum(header: bytes, record: Array) -> int:
    """A CRC of the version, and of every byte of the file except the checksum's own four."""
    return zlib.crc32(record.view(np.uint8)[4:].data, zlib.crc32(header, VERSION))
