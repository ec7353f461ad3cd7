"""The devices that run kernels, by name. Nothing here imports torch or CUDA until a GPU is asked for."""

import ctypes
import re
import sys

import numba

from spin_env.core.cores import MAX_WORKERS
from spin_env.core.devices.cpu import CPU, Cpu
from spin_env.core.devices.device import Device
from spin_env.core.errors import SpinError, require, say_once, unknown, whole_number

__all__ = ["AUTO_PICKS_GPU", "CPU", "Device", "make_device", "why_no_gpu"]

# Set this once `make test-gpu` has passed on a real GPU: code that is not fully checked is nobody's default.
AUTO_PICKS_GPU = False

_NO_DEVICE = 100  # the driver's CUDA_ERROR_NO_DEVICE


def make_device(device: str | Device = "cpu", threads: int = 1) -> Device:
    """The device "cpu", "cuda", "cuda:N" or "auto". A `Device` is passed through as it is."""
    if isinstance(device, Device):
        return device
    threads, name = whole_number("threads", threads, 1, MAX_WORKERS), str(device)
    if name == "auto":
        return _best_gpu() or Cpu(threads)
    if name == "cpu":
        return Cpu(threads)
    named = re.fullmatch(r"cuda(?::([0-9]{1,4}))?", name)
    if not named:
        raise SpinError(unknown("device", name, ("cpu", "cuda", "auto")))
    if threads > 1:
        raise SpinError(f"threads are for the CPU; leave them out on {name}")
    return _gpu(int(named[1]) if named[1] else None)


def why_no_gpu() -> str | None:
    """What NVIDIA's driver has against running here, if anything."""
    try:
        status = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1").cuInit(0)
    except OSError:
        return "no NVIDIA driver was found. If this machine has an NVIDIA GPU, install its driver"
    if status == _NO_DEVICE:
        return "the NVIDIA driver sees no GPU. Check CUDA_VISIBLE_DEVICES, and in a container pass --gpus"
    return (
        f"the NVIDIA driver did not start (CUDA error {status}). See what nvidia-smi says" if status else None
    )


def _gpu(index: int | None) -> Device:
    simulated = numba.config.ENABLE_CUDASIM
    if not simulated and (reason := why_no_gpu()):
        raise SpinError(f"cuda cannot be used: {reason}; or use the device 'cpu'")
    require("torch", "cuda")
    require("numba_cuda", "cuda")
    if simulated:
        from spin_env.core.devices.simulator import SimulatedCuda

        return SimulatedCuda()
    from spin_env.core.devices.cuda import open_gpu

    return open_gpu(index)


def _best_gpu() -> Device | None:
    if why_no_gpu():
        return None
    if not AUTO_PICKS_GPU:
        say_once("using the CPU: our GPU code is not fully tested; ask for 'cuda' to try it on your GPU")
        return None
    try:
        return _gpu(None)
    except SpinError as error:
        say_once(f"using the CPU: {error}")
        return None
