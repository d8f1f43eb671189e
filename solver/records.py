"""Keep a NumPy record on disk, as a .npy file followed by its CRC.

Unlike .npz, it can be memory-mapped, so it loads faster and processes share one copy.
"""

import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.lib import format as npy

from cuberig.common.files import write_atomically

# A structured array of no dimensions, whose fields Python reads as items. A kernel takes its
# element, `record[()]`, and reads attributes. Passing the element itself would be far slower.
Record: TypeAlias = Any


def record_of(**fields: Any) -> Record:
    arrays = {name: np.asarray(value) for name, value in fields.items()}
    dtype = np.dtype([(name, a.dtype, a.shape) for name, a in arrays.items()], align=True)
    return np.array(tuple(arrays.values()), dtype)


def save_record(record: Record, path: Path) -> None:
    array, header = record.reshape(1), BytesIO()
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(array))
    data = array.view(np.uint8).data
    parts = (header.getvalue(), data, zlib.crc32(data, zlib.crc32(header.getvalue())).to_bytes(4))
    write_atomically(path, lambda file: file.writelines(parts), durable=False)


def load_record(path: Path) -> Record | None:
    """Read-only, or None if the file is missing or damaged. Kernels trust every entry."""
    with suppress(Exception), path.open("rb") as file:  # A damaged header can raise anything.
        array = np.load(path, mmap_mode="r")
        checksum = zlib.crc32(array.view(np.uint8).data, zlib.crc32(file.read(array.offset)))
        file.seek(array.offset + array.nbytes)
        if file.read() == checksum.to_bytes(4):
            return np.asarray(array).reshape(())
    return None
