"""Turn plain functions into calls that the page can make.

A call is a POST. Its answer is lines of JSON: any news, then one with `result` or `error`.
"""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from cuberig.common.cancel import Cancelled
from cuberig.common.errors import CuberigError, InputError
from cuberig.pipeline.listener import JobListener
from cuberig.web.hints import BUTTONS

API = "/api/"
LINES = "application/x-ndjson"
MOST_TEXT_BYTES = 200_000
MOST_PICTURE_BYTES = 40_000_000

Json = Mapping[str, object]


class Arguments(BaseModel):
    """What a call is given. Subclass it to add fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


A = TypeVar("A", bound=Arguments)


class RefusalError(CuberigError):
    """A request that is turned away with an HTTP status of its own."""

    def __init__(self, status: int, code: str, cause: str, hint: str | None = None) -> None:
        super().__init__(code, cause, hint=hint)
        self.status = status


def quick_call(
    name: str, kind: type[A], function: Callable[[A], Json | None], wait_seconds: float = 0
) -> Route:
    """A call that is polled waits here, because browsers slow the timers of a hidden tab."""

    async def respond(request: Request) -> Response:
        arguments = await arguments_of(request, kind)
        await asyncio.sleep(wait_seconds)
        return _success(await run_in_threadpool(function, arguments))

    return route(name, respond)


def picture_call(name: str, kind: type[A], function: Callable[[A, bytes], Json]) -> Route:
    """The body is a picture's file, so the arguments are in the query."""

    async def respond(request: Request) -> Response:
        arguments = kind.model_validate(dict(request.query_params))
        data = await _body(request, MOST_PICTURE_BYTES)
        return _success(await run_in_threadpool(function, arguments, data))

    return route(name, respond)


def route(name: str, respond: Callable[[Request], Awaitable[Response]]) -> Route:
    async def respond_or_explain(request: Request) -> Response:
        try:
            return await respond(request)
        except ClientDisconnect:
            return Response()
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"])) or "the request"
            cause = f"Cannot use {where}: {problem['msg']}."
            return failure(InputError("bad-request", cause, hint="Correct it, or reload the page."))
        except Exception as error:
            return failure(error)

    return Route(API + name, respond_or_explain, methods=["POST"])


async def arguments_of(request: Request, kind: type[A]) -> A:
    return kind.model_validate_json(await _body(request, MOST_TEXT_BYTES))


def line(**fields: object) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"


def error_json(error: Exception) -> Json:
    if not isinstance(error, CuberigError):
        logging.getLogger(__name__).error("Unexpected error", exc_info=error)
        hint = "Please report it, with what its terminal shows."
        error = CuberigError("bug", "This is a bug in cuberig.", hint=hint)
    return {"code": error.code, "message": error.worded(BUTTONS)}


def failure(error: Exception) -> Response:
    usual = 400 if isinstance(error, CuberigError) else 500
    status = error.status if isinstance(error, RefusalError) else usual
    return Response(line(error=error_json(error)), status, media_type=LINES)


def _success(result: Json | None) -> Response:
    return Response(line(result=result), media_type=LINES)


async def _body(request: Request, most_bytes: int) -> bytes:
    def refuse_if_over(size: int) -> None:
        if size > most_bytes:
            cause = f"That is over the limit of {most_bytes:,} bytes."
            raise RefusalError(413, "too-large", cause, "Send something smaller.")

    refuse_if_over(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        refuse_if_over(len(body))
    return bytes(body)


_NEWS_SECONDS = 0.02


class Reporter(JobListener):
    """Carries news from the working thread to the page."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()

    def progress(self, task: str, done: int, total: int) -> None:
        self.offer(progress={"task": task, "done": done, "total": total})

    def offer(self, **news: object) -> None:
        """Send news that will soon be outdated, unless the page is behind."""
        self.cancel.check()
        if self._lines.empty():
            self._lines.put(line(**news))

    def notice(self, text: str) -> None:
        self._lines.put(line(notice=text))

    async def follow(self, work: Callable[[], Json]) -> AsyncIterator[bytes]:
        Thread(target=self._do, args=(work,), daemon=True).start()
        try:
            while True:
                if self._lines.empty():
                    await asyncio.sleep(_NEWS_SECONDS)
                elif news := self._lines.get():
                    yield news
                else:
                    return
        finally:
            self.cancel.cancel()

    def _do(self, work: Callable[[], Json]) -> None:
        try:
            self._lines.put(line(result=work()))
        except Cancelled:
            pass  # Nobody is left to tell.
        except Exception as error:
            self._lines.put(line(error=error_json(error)))
        finally:
            self._lines.put(None)


def long_call(name: str, kind: type[A], function: Callable[[A, Reporter], Json]) -> Route:
    async def respond(request: Request) -> Response:
        arguments, reporter = await arguments_of(request, kind), Reporter()
        lines = reporter.follow(lambda: function(arguments, reporter))
        return StreamingResponse(lines, media_type=LINES)

    return route(name, respond)
