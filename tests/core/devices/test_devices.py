import multiprocessing
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import spin_env
from spin_env.core import devices
from spin_env.core.devices import make_device
from spin_env.core.errors import say_once


@pytest.fixture
def driver(monkeypatch):
    """Stands in for NVIDIA's driver: with the status that it starts with, or None if it is missing."""

    def install(status):
        def load(name):
            if status is None:
                raise OSError(name)
            return SimpleNamespace(cuInit=lambda flags: status)

        monkeypatch.setattr(devices, "ctypes", SimpleNamespace(CDLL=load))

    say_once.cache_clear()
    return install


@pytest.mark.parametrize(
    ("status", "cause"),
    [(None, "no NVIDIA driver"), (100, "sees no GPU"), (803, r"did not start \(CUDA error 803")],
)
def test_asking_for_a_missing_gpu_says_what_is_missing(driver, status, cause, capsys):
    driver(status)
    with pytest.raises(spin_env.SpinError, match=cause):
        spin_env.Batch(device="cuda")
    assert make_device("auto").name == "cpu" and capsys.readouterr().err == ""


def test_a_missing_extra_is_named(driver, monkeypatch):
    driver(0)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(spin_env.SpinError, match="'cuda' extra"):
        make_device("cuda:0")


def test_auto_picks_a_gpu_only_once_it_is_allowed_to(driver, monkeypatch, capsys):
    driver(0)
    for module in ("torch", "numba_cuda", "spin_env.core.devices.cuda"):
        monkeypatch.setitem(sys.modules, module, SimpleNamespace(open_gpu=lambda index: "the GPU"))
    monkeypatch.setattr(devices, "AUTO_PICKS_GPU", False)
    assert make_device("auto").name == make_device("auto").name == "cpu"
    assert capsys.readouterr().err.count("is not fully tested") == 1
    monkeypatch.setattr(devices, "AUTO_PICKS_GPU", True)
    assert make_device("auto") == "the GPU"


def visit(first, stop, visits, threads):
    visits[first:stop] += 1
    threads.add(threading.get_ident())


@pytest.mark.parametrize(("count", "is_shared"), [(0, False), (511, False), (513, True), (5000, True)])
def test_threads_share_large_batches_and_visit_each_game_once(count, is_shared):
    visits, threads = np.zeros(count), set()
    make_device("cpu", 3).launch(visit, count, visits, threads)
    assert (visits == 1).all() and (len(threads) > 1) == is_shared


def test_an_error_on_another_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        make_device("cpu", 2).launch(lambda first, stop: 1 / (first == 0), 1000)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_threads_work_in_a_forked_child():
    work = (visit, 1000, np.zeros(1000), set())
    make_device("cpu", 2).launch(*work)
    child = multiprocessing.get_context("fork").Process(
        target=make_device("cpu", 2).launch, args=work, daemon=True
    )
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_the_cpu_writes_into_torchs_tensors():
    torch = pytest.importorskip("torch")
    batch = spin_env.Batch(size=3, seed=0)
    out = [torch.ones_like(torch.as_tensor(array)) for array in batch.observe()]
    batch.advance(torch.as_tensor(batch.random_actions()))
    assert all(map(np.array_equal, batch.observe(out=out), batch.observe()))
    with pytest.raises(spin_env.SpinError, match=r"out\[0\] must be"):
        batch.observe(out=[out[0].bfloat16(), *out[1:]])


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("shape", [(3, 2), (3, 49, 130), (3, 1001)])
def test_repeated_rows_are_those_that_numpy_takes(threads, shape):
    rng = np.random.default_rng(0)
    array, rows = rng.random(shape, np.float32), rng.integers(3, size=600)
    assert np.array_equal(make_device("cpu", threads).repeat(array, rows), array[rows])
