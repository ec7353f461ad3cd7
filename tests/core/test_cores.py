import importlib
import os
import sys

import pytest

from spin_env.core import cores


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Lays out control groups, for a process that may run on any of 64 cores."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)

    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")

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
    machine(files)
    assert cores.usable_cores() == expected


def test_windows_allows_61_workers(monkeypatch):
    spec = importlib.util.find_spec(cores.__name__)
    on_windows = importlib.util.module_from_spec(spec)
    monkeypatch.setattr(sys, "platform", "win32")
    spec.loader.exec_module(on_windows)
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(on_windows, "_quotas", list)
    assert on_windows.usable_cores() == 61


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"own": "0::/", "memory.max": "max"}, 8192),
        ({"own": "0::/job/step", "job/memory.max": "4000", "job/step/memory.max": "max"}, 4000),
        ({"own": "4:memory:/job", "memory/job/memory.limit_in_bytes": "3000"}, 3000),
    ],
)
def test_a_jobs_limit_bounds_the_memory(machine, tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(cores, "_MEMORY_INFO", tmp_path / "info")
    machine(files | {"info": "MemTotal: 8 kB"})
    assert cores.usable_memory() == expected
