"""A network camera without FFmpeg: poll a still picture, or read a Motion JPEG stream."""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from http.client import HTTPException, HTTPResponse, InvalidURL
from io import BytesIO
from urllib import request
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit

from cuberig.common.errors import ScanError
from cuberig.vision.frame import Frame
from cuberig.vision.sources.images import read_image

# Each attempt's picture, or None if it failed. The first raises OSError if there is no camera.
Reads = Generator[Frame | None, None, None]

MOST_BYTES = 40_000_000
_POLL_SECONDS = 0.05
_CHUNK_BYTES = 1 << 16
_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
_START_OF_IMAGE, _END_OF_IMAGE = b"\xff\xd8", b"\xff\xd9"
_FAILURES = (HTTPException, OSError, ValueError)


def http_reads(url: str, timeout: float) -> Reads:
    """Each picture must arrive within `timeout` seconds. A still is asked for only when wanted."""
    try:
        with (response := _get(url, timeout)):
            is_stream = response.headers.get_content_maintype() == "multipart"
            yield from _stream(response, timeout) if is_stream else [_still(response, timeout)]
    except _FAILURES as error:
        raise OSError(str(getattr(error, "reason", error)).rstrip(".")) from None
    while not is_stream:
        time.sleep(_POLL_SECONDS)
        frame = None
        with suppress(*_FAILURES), _get(url, timeout) as response:
            frame = _still(response, timeout)
        yield frame


def _get(url: str, timeout: float) -> HTTPResponse:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    passwords = request.HTTPPasswordMgrWithDefaultRealm()
    if parts.username:
        passwords.add_password(None, host, unquote(parts.username), unquote(parts.password or ""))
    # A camera is on the local network, where the system's proxy could not reach it.
    opener = request.build_opener(
        request.ProxyHandler({}),
        request.HTTPDigestAuthHandler(passwords),
        request.HTTPBasicAuthHandler(passwords),
    )
    opener.addheaders.append(("Cache-Control", "no-cache"))
    try:
        response: HTTPResponse = opener.open(parts._replace(netloc=host).geturl(), timeout=timeout)
    except HTTPError as error:
        error.close()
        raise OSError(f"it answered {error.code} {error.reason}") from None
    except InvalidURL:
        # Its own message quotes the address, which may hold a password.
        raise OSError("its address is not valid") from None
    return response


def _chunks(response: HTTPResponse, timeout: float) -> Iterator[bytes]:
    """As much of a response as one picture may take."""
    size, deadline = 0, time.monotonic() + timeout
    while chunk := response.read1(_CHUNK_BYTES):
        if (size := size + len(chunk)) > MOST_BYTES:
            raise OSError(f"its picture is over {MOST_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise OSError(f"its picture takes over {timeout:g} s to arrive")
        yield chunk


def _still(response: HTTPResponse, timeout: float) -> Frame:
    try:
        return read_image(BytesIO(b"".join(_chunks(response, timeout))), "what it sent")[0]
    except ScanError as error:
        raise OSError(error.cause) from None


def _stream(response: HTTPResponse, timeout: float) -> Iterator[Frame | None]:
    """Pictures are found by their own markers, as cameras are careless with multipart headers."""
    data = bytearray()
    while True:
        chunks = _chunks(response, timeout)
        try:
            while (jpeg := _first_jpeg(data)) is None:
                data += next(chunks)
        except (StopIteration, *_FAILURES):
            return
        frame = None
        with suppress(ScanError):
            frame = read_image(BytesIO(data[jpeg]), "A frame")[0]
        del data[: jpeg.stop]
        yield frame


def _first_jpeg(data: bytearray) -> slice | None:
    """Segments are stepped over by their lengths, since one may hold a thumbnail."""
    start, at = None, 0
    while marker := _JPEG_MARKER.search(data, at):
        at = marker.end()
        if marker[0] == _START_OF_IMAGE:
            start = marker.start()
        elif start is not None and marker[0] == _END_OF_IMAGE:
            return slice(start, at)
        elif start is not None:
            at += int.from_bytes(data[at : at + 2])
    return None
