import multiprocessing
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from spin_env.core.processes import Worker, how_it_ended


def describe_itself(parent):
    print("a worker prints")
    os.write(1, b"and so does its compiled code\n")
    parent.send((sys.stdin.read(), os.environ["OMP_NUM_THREADS"], os.getpgrp()))
    parent.recv()


def hang(parent):
    parent.send(os.getpid())
    time.sleep(1000)


def die_beside_a_program(parent):
    parent.send(subprocess.Popen(["sleep", "100"], close_fds=False).pid)
    os._exit(7)


def start_one_and_hang(report):
    worker = Worker(hang)
    report.send(worker.connection.recv())
    time.sleep(1000)


def test_a_worker_keeps_off_the_terminal_and_ends_when_hung_up_on(capfd, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    worker = Worker(describe_itself)
    typed, threads, group = worker.connection.recv()
    assert (typed, threads, worker.end(60)) == ("", "1", 0) and group != os.getpgrp()
    assert capfd.readouterr() == ("", "a worker prints\nand so does its compiled code\n")


def test_a_death_is_noticed_though_a_program_that_the_worker_started_lives_on():
    worker = Worker(die_beside_a_program)
    program = psutil.Process(worker.connection.recv())
    try:
        assert worker.connection.poll(20)
    finally:
        program.kill()
    assert how_it_ended(worker.end(60)) == "exited with status 7"


@pytest.mark.slow
def test_a_daemon_may_start_a_worker_which_does_not_outlive_it():
    ours, theirs = multiprocessing.Pipe()
    parent = multiprocessing.get_context("spawn").Process(
        target=start_one_and_hang, args=(theirs,), daemon=True
    )
    parent.start()
    theirs.close()
    worker = psutil.Process(ours.recv())
    parent.kill()
    parent.join()
    assert psutil.wait_procs([worker], timeout=20)[1] == []


def test_a_signal_is_named():
    assert how_it_ended(-signal.SIGSEGV) == "was killed by SIGSEGV (a segmentation fault)"
    assert how_it_ended(-200) == "was killed by signal 200"
