import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import spin_env
from spin_env.core.kernel import kernel
from spin_env.core.records import Int8, Record, dtype_of
from spin_env.core.stream import MAX_SEED, derive, derive_many


def test_tests_run_with_bounds_checks_that_see_into_records():
    class Pair(Record):
        first: Int8

    @kernel
    def read(array, index):
        return array[index].first

    with pytest.raises(IndexError):
        read(np.zeros(2, dtype_of(Pair)), 2)


def test_a_field_that_numpy_would_hide_is_refused():
    class Bad(Record):
        flags: Int8

    with pytest.raises(TypeError, match="hidden by numpy"):
        dtype_of(Bad)


def test_both_forms_of_derive_are_splitmix64():
    assert derive(0, 0) == 0xE220A8397B1DCDAF >> 1  # the generator's first output from a state of 0
    assert derive_many(MAX_SEED, np.arange(3)).tolist() == [derive(MAX_SEED, label) for label in range(3)]


def test_the_cache_is_used_until_a_callee_changes_and_may_be_unwritable(tmp_path):
    package = tmp_path / "spin_env"
    shutil.copytree(Path(spin_env.__file__).parent / "core", package / "core")
    (package / "__init__.py").touch()
    head = "from spin_env.core.kernel import kernel\n"
    (package / "caller.py").write_text(
        f"{head}from spin_env.callee import inner\n@kernel\ndef outer(): return inner()"
    )

    def run(value, cache="cache"):
        (package / "callee.py").write_text(f"{head}@kernel\ndef inner(): return {value}")
        command = [sys.executable, "-B", "-c", "from spin_env.caller import outer; print(outer())"]
        settings = {**os.environ, "SPIN_ENV_CACHE": str(tmp_path / cache)}
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True, check=True)
        return int(done.stdout), "compiling" in done.stderr

    assert [run(1), run(1), run(2)] == [(1, True), (1, False), (2, True)]
    assert run(2, cache="spin_env/caller.py/not-a-folder") == (2, True)
