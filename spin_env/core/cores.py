"""How many cores, and how much memory, this process may really use.

Libraries know the machine, on any system. None of them sees a limit on a nested control group, as Slurm and
systemd set them on Linux, so those are read here.
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# Windows waits on at most 63 handles, and a process pool keeps two for itself.
MAX_WORKERS = 61 if sys.platform == "win32" else 4096


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that affinity and any container's CPU quota allow: from 1 to `MAX_WORKERS`."""
    import loky  # here, so that `import spin_env` stays quick

    limits: list[float] = [loky.cpu_count(), MAX_WORKERS]
    for numbers in _group_limits(root, "cpu", ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")):
        if len(numbers) == 2:
            quota, period = numbers
            limits.append(quota / period)
    return max(1, math.floor(min(limits) + 0.5))


def usable_memory(root: Path = Path("/")) -> int:
    """In bytes. All of it counts, so that the answer does not depend on the load."""
    import psutil

    limits = [int(psutil.virtual_memory().total)]
    for numbers in _group_limits(root, "memory", ("memory.max", "memory.limit_in_bytes")):
        limits += numbers
    return min(limits)


def _group_limits(root: Path, controller: str, files: tuple[str, ...]) -> Iterator[list[int]]:
    """The numbers in those files, for this process's control group and each above it, in either version."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            # A container may mount its own group as the root, so the folders below need not exist.
            own = PurePosixPath(group.lstrip("/"))
            for part in (own, *own.parents):
                folder = root / "sys/fs/cgroup" / controllers / part
                words = " ".join(_read(folder / name) for name in files).split()
                yield [int(word) for word in words if word.isdigit()]  # no limit is "max" or -1


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
