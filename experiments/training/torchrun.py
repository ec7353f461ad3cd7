"""What `torchrun` tells the processes that it starts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def is_first() -> bool:
    return os.environ.get("RANK", "0") == "0"


def launcher() -> str | None:
    """This process, after its `torchrun`'s folder for logs, which is the same at every restart."""
    folders = Path(os.environ.get("TORCHELASTIC_ERROR_FILE", "")).parents
    return f"{folders[2].name} {os.getpid()}" if len(folders) > 2 else None


def is_restarting(stored: Mapping[str, Any], command: str) -> bool:
    """Whether `torchrun` has begun its command again, and the `stored` run is that command's own."""
    then, now = stored.get("launcher"), launcher()
    if not then or stored["commands"][-1] != command:
        return False
    if os.environ.get("TORCHELASTIC_RESTART_COUNT", "0") != "0":  # perhaps on another machine
        return True
    return now is not None and now != then and now.rpartition(" ")[0] == then.rpartition(" ")[0]
