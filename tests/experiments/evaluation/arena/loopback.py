"""A Dask scheduler or worker that can use no address but 127.0.0.1: `python -m THIS LOG [SCHEDULER]`."""

import asyncio
import socket
import sys
from pathlib import Path

HOST = "127.0.0.1"


def confine(patch, log):
    """Refuse any other address before a packet leaves, and note it in `log`."""

    def guarded(method):
        def call(self, *arguments):
            if self.family != socket.AF_UNIX and arguments[-1][0] != HOST:
                with log.open("a") as file:
                    print(method.__name__, arguments[-1], file=file)
                raise PermissionError(f"{arguments[-1]} is not {HOST}")
            return method(self, *arguments)

        return call

    for name in ("bind", "connect", "connect_ex", "sendto"):
        patch(socket.socket, name, guarded(getattr(socket.socket, name)))


async def serve(scheduler=None):
    from distributed import Scheduler, Worker

    where = {"host": HOST, "port": 0, "dashboard": False, "dashboard_address": f"{HOST}:0"}
    async with Worker(scheduler, nthreads=1, **where) if scheduler else Scheduler(**where) as node:
        print(node.address, flush=True)
        await node.finished()


if __name__ == "__main__":
    confine(setattr, Path(sys.argv[1]))
    asyncio.run(serve(*sys.argv[2:]))
