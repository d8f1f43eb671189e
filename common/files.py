"""Read and write the user's files."""

import codecs
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from cuberig.common.errors import InputError

_RETRY_SECONDS = (0.01, 0.05, 0.2)


def write_atomically(path: Path, text: str, durable: bool = True) -> None:
    """`durable` waits for the disk, so that the file also survives a power cut."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        _replace(draft, target)
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}. Make room, or choose another place."
        raise InputError("unwritable-file", message) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def is_there(path: Path) -> bool:
    """Unlike `Path.exists`, this does not raise for a closed folder or an overlong name."""
    return os.path.lexists(path)


def _replace(draft: Path, target: Path) -> None:
    # Windows refuses while a virus scanner or an indexer is reading either file.
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path), most_bytes)
    except OSError as error:
        message = f"Cannot open {path}: {error.strerror}. Check the path."
        raise InputError("unreadable-file", message) from error


def read_stream(stream: BinaryIO, source: str, most_bytes: int) -> str:
    data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        message = (
            f"{source} is over the limit of {most_bytes:,} bytes. Check that it is the right file."
        )
        raise InputError("file-too-large", message)
    return decode(data, source)


def decode(data: bytes, source: str) -> str:
    """The text of a file saved as UTF-8, UTF-16, UTF-32 or Windows-1252."""
    encoding = next((name for marks, name in _MARKS if data.startswith(marks)), "utf-8-sig")
    if encoding == "utf-8-sig" and data and not any(data[1::2]):
        encoding = "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError("not-text", f"{source} is not a text file. Save it as plain text (UTF-8).")
    return text
