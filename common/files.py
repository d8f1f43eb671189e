"""Read and write the user's files, and find the folders for cuberig's own."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, cast
from uuid import uuid4

import safer
from platformdirs import user_cache_path, user_state_path

from cuberig.common.errors import InputError

CACHE_VARIABLE, STATE_VARIABLE = "CUBERIG_CACHE", "CUBERIG_STATE"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
# chardet takes for binary a short file with a control code, and unmarked UTF-16 of mere digits.
_AS_LETTERS = bytes.maketrans(bytes(range(0x11, 0x41)), b"a" * 48)
# Windows refuses to replace a file while a virus scanner or an indexer is reading it.
_RETRY_SECONDS = (0.01, 0.05, 0.2)


def cache_folder() -> Path:
    """For what can be built again."""
    default = user_cache_path("cuberig", appauthor=False)
    return Path(os.environ.get(CACHE_VARIABLE) or default).expanduser()


def state_folder() -> Path:
    """For run records, an unfinished scan, logs and locks."""
    default = user_state_path("cuberig", appauthor=False)
    return Path(os.environ.get(STATE_VARIABLE) or default).expanduser()


def state_path(kind: str, name: str, suffix: str) -> Path:
    """A file in the state folder. The `name` may be any text."""
    safe = re.sub(r"[^\w-]", "_", name)[:100]
    return state_folder() / f"{kind}-{safe}{suffix}"


def is_there(path: Path) -> bool:
    """Unlike `Path.exists`, this does not raise for a closed folder or an overlong name."""
    return os.path.lexists(path)


def write_atomically(
    path: Path, content: str | Callable[[IO[bytes]], object], durable: bool = True
) -> None:
    """Save text, or what a function writes. `durable` waits for the disk, against a power cut."""

    def attempt() -> None:
        target = Path(os.path.realpath(path))
        draft = f"{target}.{uuid4().hex[:8]}.tmp"
        with safer.open(target, "wb", temp_file=draft, make_parents=True) as opened:
            file = cast(IO[bytes], opened)
            file.write(content.encode()) if isinstance(content, str) else content(file)
            if durable:
                file.flush()
                os.fsync(file.fileno())

    try:
        for seconds in _RETRY_SECONDS:
            with suppress(PermissionError):
                return attempt()
            time.sleep(seconds)
        return attempt()
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror}."
        hint = "Make room, or choose another place."
        raise InputError("unwritable-file", cause, hint=hint) from error


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path), most_bytes)
    except OSError as error:
        cause = f"Cannot open {path}: {error.strerror}."
        raise InputError("unreadable-file", cause, hint="Check the path.") from error


def read_stream(stream: IO[bytes], source: str, most_bytes: int) -> str:
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        cause = f"{source} is over the limit of {most_bytes:,} bytes."
        raise InputError("file-too-large", cause, hint="Check that it is the right file.")
    return decode(data, source)


def decode(data: bytes, source: str) -> str:
    """The text of a file saved as UTF-8, UTF-16, UTF-32 or Windows-1252."""
    from chardet import detect

    sample = data.translate(_AS_LETTERS)
    encoding = detect(sample, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if encoding is None or "\0" in (text := data.decode(encoding, "replace")):
        cause = f"{source} is not a text file."
        raise InputError("not-text", cause, hint="Save it as plain text (UTF-8).")
    return text
