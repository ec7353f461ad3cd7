"""Every test runs with bounds checks, so a stray index fails where it would otherwise corrupt a state."""

import os
import signal

import pytest

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(threads, "1")
os.environ["COLUMNS"] = "110"  # commands wrap their text, and no test may depend on the terminal it runs in
# A shell starts a background job with Ctrl-C ignored, and the tests of interruption would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        from spin_env.core.devices import why_no_gpu

        if reason := why_no_gpu():
            pytest.skip(reason)
