"""Who may talk to the server. It moves motors, so any other site in the browser is a stranger."""

import secrets
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cuberig.web.calls import API, RefusalError, failure

_POLICY = (
    "default-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    # No site may put the Start button under a visitor's finger.
    "frame-ancestors 'none'",
    # The browser itself refuses to turn a string into markup.
    "require-trusted-types-for 'script'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # After an upgrade, old modules must not meet the new server.
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Access:
    """With no `token`, the server is for this computer alone."""

    token: str | None = None

    @classmethod
    def for_address(cls, address: str, always_token: bool = False) -> "Access":
        """What a server that listens at this address needs."""
        private = ip_address(address).is_loopback and not always_token
        return cls(None if private else secrets.token_urlsafe(18))

    def check(self, path: str, headers: Headers) -> None:
        host = headers.get("host", "")
        if not self._knows(host):
            hint = "Open the one that `cuberig ui` printed."
            raise RefusalError(403, "wrong-host", "This is not cuberig's address.", hint)
        # The page's own files hold no secret and do nothing.
        if not path.startswith(API):
            return
        if headers.get("origin") != f"http://{host}":
            raise RefusalError(403, "wrong-origin", "Only cuberig's own page may call this server.")
        given = headers.get("authorization", "").encode()
        if self.token and not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
            hint = "Open the whole address that `cuberig ui` printed."
            raise RefusalError(401, "wrong-token", "This page needs its token.", hint)

    def _knows(self, host: str) -> bool:
        """A site can point a name of its own at this computer, but cannot own a bare address."""
        name = ""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return ip_address(name).is_loopback or self.token is not None
        except ValueError:
            own = socket.gethostname().lower()
            return name == "localhost" or (self.token is not None and name in (own, f"{own}.local"))


class Guard:
    """Middleware that applies an `Access`, and tells the browser what the page may do."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._app
        try:
            self._access.check(scope["path"], Headers(scope=scope))
        except RefusalError as refusal:
            in_words = PlainTextResponse(refusal.message, refusal.status)
            answer = failure(refusal) if scope["path"].startswith(API) else in_words
        await answer(scope, receive, send_with_headers)
