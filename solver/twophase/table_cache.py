"""Keep the tables in one file: a line of JSON that lists the arrays, and then their bytes."""

import json
import mmap
import time
import zlib
from contextlib import suppress
from math import prod
from pathlib import Path
from uuid import uuid4

import numpy as np

from cuberig.solver.twophase.tables import VERSION, Tables

FILE_NAME = f"fast-{VERSION}.tables"

_HEADER_BYTES = 4096
_ALIGNMENT = 64
_CHECKSUM_BYTES = 4
# A draft this old was left by a process that was killed.
_ABANDONED_SECONDS = 3600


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
