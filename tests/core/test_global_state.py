"""Calls in several threads each get what they would alone, and leave the process as it was."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import spin_env
from spin_env.core.global_state import one_thread


def test_two_seeded_matches_in_two_threads_give_what_they_do_alone():
    def dreamer(view):
        time.sleep(0)  # which lets the other thread in
        legal = np.flatnonzero(view.action_mask)
        return np.random.choice(legal) if random.random() < 0.5 else legal[0]

    def play(seed):
        return spin_env.match(dreamer, "random", 10, seed=seed, workers=1).mean_moves

    alone, before = [play(1), play(2)], random.getstate()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(play, (1, 2))) == alone
    assert random.getstate() == before


def test_thread_counts_come_back_though_the_first_call_to_begin_is_not_the_last_to_end():
    torch = pytest.importorskip("torch")
    entered, first_left = threading.Event(), threading.Event()

    def counts():
        with ThreadPoolExecutor(1) as new_thread:
            return threadpool_info(), new_thread.submit(torch.get_num_threads).result()

    def outlast():
        with one_thread():
            entered.set()
            first_left.wait(60)
            return torch.get_num_threads()

    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        torch.set_num_threads(2)
        try:
            before = counts()
            with one_thread():
                later = pool.submit(outlast)
                entered.wait(60)
            first_left.set()
            assert later.result() == 1 and counts() == before
        finally:
            torch.set_num_threads(1)
