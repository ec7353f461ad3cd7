"""The door of the table's server: who may ask, how much they may send, and what a page may load."""

import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spin_env.games.duel.cards.saved_files import MAX_FILE_BYTES
from spin_env.table.server.refusal import Refusal

MAX_BODY = 16384  # bytes: room for two crates' lists
UPLOAD_PATH = "/api/crates"
UPLOAD_LIMIT = MAX_FILE_BYTES + 1  # so that a larger file gets its reader's own message
EVERY_ADDRESS = ("0.0.0.0", "::")
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refuse(refusal: Refusal) -> JSONResponse:
    # A refusal may quote the request, and JSON can spell half a surrogate pair, which UTF-8 cannot.
    message = str(refusal).encode(errors="replace").decode()
    return JSONResponse({"error": message}, refusal.status)


class Guard:
    """ASGI middleware for a server that listens on `host`."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self.app = app
        self.any_address = host in EVERY_ADDRESS
        self.names = _LOOPBACK | {host.lower()}
        if self.any_address:
            machine = socket.gethostname().lower()
            self.names |= {machine, f"{machine.removesuffix('.local')}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # start-up and shutdown: there are no websockets
            await self.app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SAFETY_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._check_host(headers.get("host", ""))
            _check_origin(scope, headers)
            unread: list[Message] = [{"type": "http.request", "body": await _read_body(scope, receive)}]
        except Refusal as refusal:
            await refuse(refusal)(scope, receive, send_safely)
            return

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, receive_again, send_safely)

    def _check_host(self, header: str) -> None:
        """Another site can point its own name at this machine, but cannot make an address its origin."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
            known = name in self.names or (self.any_address and bool(ipaddress.ip_address(name)))
        except ValueError:
            known = False
        if not known or "@" in header:
            raise Refusal(403, "this table does not answer to that host name; use the address it printed")


def _check_origin(scope: Scope, headers: Headers) -> None:
    own = f"http://{headers['host']}"
    followed_link = scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
    from_here = followed_link or headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    if headers.get("origin", own) != own or not from_here:
        raise Refusal(403, "requests from other origins are refused")


async def _read_body(scope: Scope, receive: Receive) -> bytes:
    upload = scope["path"] == UPLOAD_PATH
    limit, kind = (UPLOAD_LIMIT, "application/octet-stream") if upload else (MAX_BODY, "application/json")
    body, more = b"", True
    while more:
        message = await receive()
        if message["type"] != "http.request":
            raise Refusal(400, "the request broke off")
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > limit:
            raise Refusal(413, f"the request is too large: the limit is {limit} bytes")
    if body and Headers(scope=scope).get("content-type", "").partition(";")[0].strip().lower() != kind:
        raise Refusal(415, f"this request's body must be {kind}")
    return body
