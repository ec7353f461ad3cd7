import importlib
import sys
from types import SimpleNamespace

import loky
import psutil
import pytest

from spin_env.core import cores


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Lays out control groups, on a machine of 64 cores and 8,192 bytes, and returns the root."""
    monkeypatch.setattr(loky, "cpu_count", lambda: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=8192))

    def lay_out(files):
        for name, text in files.items():
            path = tmp_path / ("proc/self/cgroup" if name == "own" else f"sys/fs/cgroup/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        return tmp_path

    return lay_out


V1 = {"own": "4:memory:/\n3:cpu,cpuacct:/docker/1f", "cpu,cpuacct/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 64),
        ({"own": "0::/", "cpu.max": "max 100000"}, 64),
        ({"own": "0::/", "cpu.max": "200000 100000"}, 2),
        ({"own": "0::/", "cpu.max": "10000 100000"}, 1),
        ({"own": "0::/", "cpu.max": "390000 100000"}, 4),
        ({"own": "0::/", "cpu.max": "9900000 100000"}, 64),
        ({"own": "0::/pod/app", "pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        (V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "500000"}, 5),
        (V1 | {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(machine, files, expected):
    assert cores.usable_cores(machine(files)) == expected


def test_windows_allows_61_workers(machine, monkeypatch):
    spec = importlib.util.find_spec(cores.__name__)
    on_windows = importlib.util.module_from_spec(spec)
    monkeypatch.setattr(sys, "platform", "win32")
    spec.loader.exec_module(on_windows)
    assert on_windows.usable_cores(machine({})) == 61


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"own": "0::/", "memory.max": "max"}, 8192),
        ({"own": "0::/job/step", "job/memory.max": "4000", "job/step/memory.max": "max"}, 4000),
        ({"own": "4:memory:/job", "memory/job/memory.limit_in_bytes": "3000"}, 3000),
    ],
)
def test_a_jobs_limit_bounds_the_memory(machine, files, expected):
    assert cores.usable_memory(machine(files)) == expected


def test_a_system_with_no_proc_still_knows_its_memory(tmp_path):
    assert cores.usable_memory(tmp_path) == psutil.virtual_memory().total
