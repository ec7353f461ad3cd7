"""Running the table's server, and opening its page."""

import contextlib
import errno
import ipaddress
import socket
import threading
import webbrowser
from typing import Any

from spin_env.core.errors import SpinError, require, say, whole_number
from spin_env.table.recorder import endings_as_interrupts
from spin_env.table.server.lobby import Lobby


def open_table(lobby: Lobby, host: str = "127.0.0.1", port: int = 0, open_browser: bool = True) -> None:
    """Serve the lobby's games, and its replay if it has one, until interrupted. Port 0 is any free port."""
    require("fastapi", "table")
    uvicorn = require("uvicorn", "table")
    from spin_env.table.server.app import table_app

    with contextlib.closing(lobby), listen(host, port) as listener:
        address = _address(host, listener)
        settings: dict[str, Any] = {"log_level": "warning", "lifespan": "off", "ws": "none"}
        server = uvicorn.Server(uvicorn.Config(table_app(lobby, host), proxy_headers=False, **settings))
        server.force_exit = True  # on Ctrl-C, wait for no agent that is still thinking
        print(f"The table is at {address} (Ctrl-C closes it)", flush=True)
        if open_browser:  # in a thread, because some browsers return only once closed
            threading.Thread(target=_open_page, args=(address,), daemon=True).start()
        # Having shut down, uvicorn raises its signal again. Make SIGTERM unwind too, so games are recorded.
        with contextlib.suppress(KeyboardInterrupt), endings_as_interrupts():
            server.run([listener])


def listen(host: str, port: int) -> socket.socket:
    port = whole_number("port", port, 0, 65535)
    if not host:
        raise SpinError("the host is empty; 127.0.0.1 serves this machine alone")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError, UnicodeError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "the port is in use" if taken else getattr(error, "strerror", None) or error
        raise SpinError(f"cannot listen on {host} port {port}: {cause}") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(host: str, listener: socket.socket) -> str:
    bound, port = listener.getsockname()[:2]
    if not ipaddress.ip_address(bound).is_loopback:
        say("anyone who can reach this machine can use the table")
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"


def _open_page(address: str) -> None:
    if not webbrowser.open(address):
        say("no browser was found; open the address yourself")
