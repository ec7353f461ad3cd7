import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.experiments.training.support import BRIEF, SMALL, flags, state


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_a_checkpoint_and_no_worker(tmp_path, stop, status):
    words = [sys.executable, "-m", "spin_env", "train", f"--out={tmp_path}", "--workers=2"]
    words += ["--checkpoint-seconds=0.001", *flags(BRIEF | SMALL)]
    with psutil.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        try:
            while not (tmp_path / "trainer.safetensors").exists() or not state(tmp_path).totals.updates:
                assert run.poll() is None
                time.sleep(0.2)
            helpers = run.children()
            os.killpg(run.pid, stop)  # as a terminal sends Ctrl-C
            said = run.communicate(timeout=60)[1]
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                run.kill()
    assert helpers and psutil.wait_procs(helpers, timeout=20)[1] == []
    assert run.returncode == status and "Traceback" not in said, said
    assert state(tmp_path).totals.updates
