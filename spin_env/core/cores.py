"""How many cores, and how much memory, this process may really use."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# Windows waits on at most 63 handles, and a process pool keeps two for itself.
MAX_WORKERS = 61 if sys.platform == "win32" else 4096

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_MEMORY_INFO = Path("/proc/meminfo")


def usable_cores() -> int:
    """The cores that affinity and any container's CPU quota allow: from 1 to `MAX_WORKERS`."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, math.floor(min(allowed, MAX_WORKERS, *_quotas()) + 0.5))


def usable_memory() -> float:
    """In bytes, where the system says. All of it counts, so that the answer does not depend on the load."""
    limits = [1024 * int(total) for total in _read(_MEMORY_INFO).split()[1:2]]
    for folder in _own_groups("memory"):
        texts = (_read(folder / name).strip() for name in ("memory.max", "memory.limit_in_bytes"))
        limits += [int(text) for text in texts if text.isdigit()]  # no limit is "max"
    return min(limits, default=math.inf)


def _quotas() -> Iterator[float]:
    """In cores."""
    for folder in _own_groups("cpu"):
        files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        numbers = " ".join(_read(folder / name) for name in files).split()
        if len(numbers) == 2 and numbers[0].isdigit():  # no quota is "max" or -1
            yield int(numbers[0]) / int(numbers[1])


def _own_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control groups and all above them, in either version of cgroups."""
    for line in _read(_OWN_GROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            # A container may mount its own group as the root, so the folders below need not exist.
            own = PurePosixPath(group.lstrip("/"))
            yield from (_GROUPS / controllers / part for part in (own, *own.parents))


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
