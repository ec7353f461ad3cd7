"""Replaying a function's GPU work as one CUDA graph, which spares the launch of each small operation."""

import functools
import gc
from collections.abc import Callable, Sequence

import torch

_WARM_UP_CALLS = 3  # libraries choose their algorithms and allocate on the first calls


def graphed(work: Callable[[], None]) -> Callable[[], None]:
    """`work` reads and writes the same tensors each time, never waits for the GPU, and may be repeated."""

    @functools.cache
    def capture() -> torch.cuda.CUDAGraph:
        gc.collect()  # an earlier run's graph must not be freed in the middle of this capture
        aside, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()  # type: ignore[no-untyped-call]
        aside.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(aside):
            for _ in range(_WARM_UP_CALLS):
                work()
        torch.cuda.current_stream().wait_stream(aside)
        with torch.cuda.graph(graph, stream=aside, capture_error_mode="thread_local"):  # NCCL's thread polls
            work()
        return graph

    return lambda: capture().replay()


def side_by_side(works: Sequence[Callable[[], None]]) -> Callable[[], None]:
    """Each on a stream of its own. A game's kernels leave most of a GPU idle, which the others can use."""
    streams = [torch.cuda.Stream() for _ in works]  # type: ignore[no-untyped-call]

    def run_all() -> None:
        for work, stream in zip(works, streams, strict=True):
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                work()
        for stream in streams:
            torch.cuda.current_stream().wait_stream(stream)

    return run_all
