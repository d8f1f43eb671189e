"""Read 54 RGB values from a colour sensor, saved as JSON or as a table."""

import re
from collections.abc import Sequence
from itertools import dropwhile

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.solver.model.geometry import FACES
from cuberig.vision.observation import FaceObservation

_HEX = re.compile(r"#[0-9a-f]{6}", re.IGNORECASE)
_CHANNELS = (("r", "red"), ("g", "green"), ("b", "blue"))
_HINT = "Give red, green and blue for each of 54 stickers, face by face and row by row."


def observations_from_json(data: object, source: str) -> list[FaceObservation]:
    """Six observations, from triples in nested lists or under the keys 0-53, 1-54 or URFDLB."""
    return _observations(_triples(data, source), source)


def observations_from_table(text: str, source: str) -> list[FaceObservation]:
    """Six observations, from a sticker or a face to a line, with optional header and labels."""
    lines = [(n, _fields(line)) for n, line in enumerate(text.splitlines(), 1)]
    rows = [(n, fields) for n, fields in lines if any(fields) and not _is_comment(fields[0])]
    columns = None
    for index, (_, fields) in enumerate(rows):
        if columns := _named_columns(fields):
            del rows[: index + 1]
            break
    # Skip titles and units. If one was data after all, the count will be wrong.
    rows = list(dropwhile(lambda row: not any(map(_numbers, row[1])), rows))
    counted = [fields[0] for _, fields in rows]
    numbered = counted in [[str(n + first) for n in range(len(rows))] for first in (0, 1)]
    triples: list[Sequence[float]] = []
    for line, fields in rows:
        if columns:
            fields = [fields[n] for n in columns if n < len(fields)]
        elif not _numbers(fields[0]) or (numbered and len(fields) > 1):
            fields = fields[1:]
        parsed = [_numbers(field) for field in fields if field]
        numbers = [number for some in parsed for number in some]
        if not all(parsed) or len(numbers) % 3 or not numbers:
            raise _error(f"Line {line} of {source} does not hold sets of three numbers.")
        triples += [numbers[n : n + 3] for n in range(0, len(numbers), 3)]
    return _observations(triples, source)


def _fields(line: str) -> list[str]:
    line = re.sub(r"[\"'()\[\]\ufeff]", "", line).strip()
    # Where semicolons or tabs separate the columns, a comma is a decimal point.
    if re.search(r"[;\t]", line) and not re.search(r",[^;\t]*,", line):
        return [field.strip().replace(",", ".") for field in re.split(r"[;\t]", line)]
    return re.split(r"\s*[,;:]\s*|\s+", line)


def _is_comment(field: str) -> bool:
    return field.startswith(("#", "//", "sep=", "```")) and not _HEX.fullmatch(field)


def _named_columns(header: Sequence[str]) -> list[int] | None:
    words = [word.casefold() for word in header]
    found = [[n for n, word in enumerate(words) if word in names] for names in _CHANNELS]
    return [hits[0] for hits in found] if all(len(hits) == 1 for hits in found) else None


def _numbers(field: str) -> list[float]:
    if _HEX.fullmatch(field):
        return [float(byte) for byte in bytes.fromhex(field[1:])]
    try:
        return [float(field)]
    except ValueError:
        return []


def _triples(data: object, source: str) -> list[Sequence[float]]:
    if isinstance(data, str) and _HEX.fullmatch(data):
        return [_numbers(data)]
    if isinstance(data, dict):
        data = _in_order(data, source)
    if not isinstance(data, list):
        raise _error(f"{source} holds {str(data)[:30]!r} where a colour should be.")
    numbers = [number for item in data if (number := _number(item)) is not None]
    if data and len(numbers) == len(data):
        if len(data) % 3:
            raise _error(f"{source} has a reading of {len(data)} numbers.")
        return [numbers[n : n + 3] for n in range(0, len(data), 3)]
    return [triple for item in data for triple in _triples(item, source)]


def _number(item: object) -> float | None:
    """The item as a number, if it is one. Some programs write their numbers in quotes."""
    numbers = _numbers(str(item)) if isinstance(item, int | float | str) else []
    return numbers[0] if len(numbers) == 1 else None


def _in_order(data: dict[str, object], source: str) -> object:
    keys, values = list(data), list(data.values())
    if columns := _named_columns(keys):
        return [values[n] for n in columns]
    if len(keys) == 1:
        return values[0]
    by_key = {key.upper(): value for key, value in data.items()}
    numberings = ([str(n + first) for n in range(len(keys))] for first in (0, 1))
    for order in (FACES, *numberings):
        if set(order) == set(by_key):
            return [by_key[key] for key in order]
    raise _error(f"The keys in {source} are neither sticker numbers nor U, R, F, D, L and B.")


def _observations(triples: Sequence[Sequence[float]], source: str) -> list[FaceObservation]:
    if len(triples) != 54:
        raise _error(f"{source} holds {len(triples)} readings, not 54.")
    if not all(0 <= number < 1e12 for triple in triples for number in triple):
        raise _error(f"{source} holds a value that is negative or out of all range.")
    samples = np.array(triples, np.float64).reshape(6, 9, 3)
    # Full scale may be 1, 255, 1,023 or 65,535.
    samples *= 255 / (samples.max() or 1)
    return [FaceObservation(f"face {n} of {source}", face) for n, face in enumerate(samples, 1)]


def _error(cause: str) -> ScanError:
    return ScanError("bad-readings", cause, hint=_HINT)
