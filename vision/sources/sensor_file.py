"""Read each sticker's RGB values from a colour sensor, saved as nested data or as lines of text."""

import ast
import re
from collections.abc import Sequence

import numpy as np

from cuberig.solver.model.geometry import FACES, SHAPE_BY_COUNT
from cuberig.solver.parsing.state import FACE_LABELS
from cuberig.vision.observation import FaceObservation
from cuberig.vision.sources.sensor_fields import (
    HEX,
    bad_readings,
    channel_columns,
    is_far_too_much,
    numbers_in,
    stated_order,
)
from cuberig.vision.sources.sensor_table import levels_in_text

_ASSIGNMENT = re.compile(r"\s*+(?:(\w++) *+=)?(.*)", re.DOTALL)
# The names in NumPy's way of printing.
_NUMPY = re.compile(r"\b(?:np\.\w+|array)(?=\()|, *dtype=\w+")
_MOST_DEPTH = 20


def python_literal(text: str) -> object | None:
    """What Python printed as this text, if it is a list, a tuple or a dict. Nothing is run."""
    if is_far_too_much(text):
        return None
    [(name, value), *_] = _ASSIGNMENT.findall(_NUMPY.sub("", text))
    try:
        data = ast.literal_eval(value.strip())
        # Errors quote values, and Python will not print a number of thousands of digits.
        repr(data)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return {name: data} if isinstance(data, list | tuple | dict) else None


def observations_from_data(data: object, source: str) -> list[FaceObservation]:
    """Six observations, from triples in nested lists, or under the keys of stickers or faces."""
    return _observations(_levels(data, source), source)


def observations_from_table(text: str, source: str) -> list[FaceObservation]:
    return _observations(levels_in_text(text, source), source)


def _levels(data: object, source: str, depth: int = 0) -> list[float]:
    if depth > _MOST_DEPTH:
        raise bad_readings(f"{source} has lists nested over {_MOST_DEPTH} deep.")
    if isinstance(data, str) and HEX.fullmatch(data):
        return numbers_in([data])
    if isinstance(data, dict):
        by_key = {str(key): value for key, value in data.items()}
        keys = _keys_in_order(by_key, source)
        levels = _levels([by_key[key] for key in keys], source, depth + 1)
        notes = [value for value in data.values() if isinstance(value, str)]
        if len(keys) == 1 and (order := stated_order([*keys, *notes])):
            return list(np.reshape(levels, (-1, 3))[:, order].ravel())
        # A table may be saved a channel at a time.
        is_by_channel = len(keys) == 3 and channel_columns(keys)
        return list(np.reshape(levels, (3, -1)).ravel("F")) if is_by_channel else levels
    if not isinstance(data, list | tuple):
        raise bad_readings(f"{source} holds {str(data)[:30]!r} where a colour should be.")
    is_labelled = len(data) in (2, 4) and isinstance(data[0], str) and not numbers_in(data[:1])
    items = data[1:] if is_labelled else data
    # Some programs write their numbers in quotes.
    numbers = [numbers_in([str(item)]) for item in items if isinstance(item, int | float | str)]
    if items and [len(some) for some in numbers] == [1] * len(items):
        if len(items) % 3:
            raise bad_readings(f"{source} has a reading of {len(items)} numbers.")
        return [number for [number] in numbers]
    return [level for item in items for level in _levels(item, source, depth + 1)]


def _keys_in_order(data: dict[str, object], source: str) -> list[str]:
    """Those that hold the levels: of stickers, of faces, of three channels, or just one."""
    keys = list(data)
    by_name = {FACE_LABELS.get(key.lower(), key.upper()): key for key in keys}
    numberings = ([str(n + first) for n in range(len(keys))] for first in (0, 1))
    stickers = [f"{face}{n + 1}" for face in FACES for n in range(len(keys) // 6)]
    for order in (FACES, stickers, *numberings):
        if set(order) == set(by_name):
            return [by_name[name] for name in order]
    # Faces under other names, such as their centres' colours.
    are_faces = (
        isinstance(v, list | tuple) and 6 * len(v) in SHAPE_BY_COUNT for v in data.values()
    )
    if len(keys) == 6 and all(are_faces):
        return keys
    if columns := channel_columns(keys):
        return [keys[n] for n in columns]
    if named := [key for key in keys if len(keys) == 1 or stated_order([key])]:
        return named[:1]
    cause = f"The keys in {source} are neither sticker numbers nor U, R, F, D, L and B."
    raise bad_readings(cause)


def _observations(levels: Sequence[float], source: str) -> list[FaceObservation]:
    if len(levels) not in [3 * count for count in SHAPE_BY_COUNT]:
        raise bad_readings(f"{source} holds {len(levels) // 3} readings, not 54 or 24.")
    if not all(0 <= level < 1e12 for level in levels):
        raise bad_readings(f"{source} holds a value that is negative or out of all range.")
    samples = np.array(levels, np.float64).reshape(6, -1, 3)
    # Full scale may be 1, 255, 1,023 or 65,535.
    samples *= 255 / (samples.max() or 1)
    return [FaceObservation(f"face {n} of {source}", face) for n, face in enumerate(samples, 1)]
