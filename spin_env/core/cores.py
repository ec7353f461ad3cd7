"""How many cores this process may really use."""

import math
import os
import sys
from pathlib import Path, PurePosixPath

# Windows waits on at most 63 handles, and a process pool keeps two for itself.
MAX_WORKERS = 61 if sys.platform == "win32" else 4096

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores that affinity and any container's CPU quota allow: from 1 to `MAX_WORKERS`."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, math.floor(min(allowed, MAX_WORKERS, *_quotas()) + 0.5))


def _quotas() -> list[float]:
    """In cores, for this process's control groups and all above them, in either version of cgroups."""
    quotas = []
    for line in _read(_OWN_GROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # A container may mount its own group as the root, so the folders below need not exist.
        own = PurePosixPath(group.lstrip("/"))
        for folder in (_GROUPS / controllers / part for part in (own, *own.parents)):
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            numbers = " ".join(_read(folder / name) for name in files).split()
            if len(numbers) == 2 and numbers[0].isdigit():  # no quota is "max" or -1
                quotas.append(int(numbers[0]) / int(numbers[1]))
    return quotas


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
