"""One test for each of Numba's private names, so that a release which changes one fails by name."""

import re
from collections import namedtuple
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.experimental import jitclass

from spin_env.core.compiler import numba_internals
from spin_env.core.errors import say_once
from spin_env.core.kernel import fetch_ahead, kernel, scratch, scratch_moves, unsigned_kernel

ROOT = Path(__file__).parents[3]
Pair = namedtuple("Pair", "left right")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIN_ENV_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def double(number):
    return 2 * number


def was_compiled(function, *arguments):
    """Call a new kernel, as a new process would. Return its answer, and whether the cache missed."""
    fresh = kernel(function)
    return fresh(*arguments), bool(fresh.stats.cache_misses)


def test_no_other_file_uses_a_private_name():
    sources = [
        *(ROOT / "spin_env").rglob("*.py"),
        *ROOT.glob("agents/**/*.py"),
        *ROOT.glob("experiments/**/*.py"),
    ]
    users = {path.name for path in sources if re.search(r"numba\.(core|np)\b", path.read_text())}
    assert users == {"numba_internals.py"}


def test_code_is_saved_and_rebuilt():
    assert [was_compiled(double, 4), was_compiled(double, 4)] == [(8, True), (8, False)]
    assert was_compiled(double, 0.25) == (0.5, True)


def test_named_tuples_of_one_name_do_not_share_code(monkeypatch):
    def left(pair):
        return pair.left

    assert was_compiled(left, Pair(1, 2))[0] == 1
    monkeypatch.setitem(globals(), "Pair", namedtuple("Pair", "right left"))
    assert was_compiled(left, Pair(1, 2))[0] == 2


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:900] + b[901:] + b"0"]
)
def test_a_damaged_file_costs_one_recompile(cache, damage):
    was_compiled(double, 4)
    (file,) = cache.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [was_compiled(double, 4), was_compiled(double, 4)] == [(8, True), (8, False)]


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.touch()
    assert [was_compiled(double, 4), was_compiled(double, 4)] == [(8, True), (8, True)]


def test_a_kernel_cannot_allocate():
    with pytest.raises(Exception, match="NRT"):
        kernel(lambda: np.zeros(3).sum())()


def test_a_callee_is_compiled_once_for_all_integers(cache):
    inner = kernel(double)
    assert kernel(lambda narrow: inner(narrow[0]) + inner(1) + inner(2))(np.ones(1, np.int8)) == 8
    assert len(list(cache.iterdir())) == 2


def test_a_callee_is_kept_as_a_part_that_a_later_caller_links_and_can_be_called_itself(cache):
    def make_callers():
        inner = kernel(double)
        return inner, kernel(lambda number: inner(number) + 1), kernel(lambda number: inner(inner(number)))

    assert make_callers()[1](4) == 9
    inner, _, twice = make_callers()
    assert twice(4) == 16 and len(list(cache.iterdir())) == 3 and not inner.signatures
    assert inner(4) == 8


def test_a_stray_index_in_a_callee_raises_in_python():
    inner = kernel(lambda array, index: array[index])
    with pytest.raises(IndexError):
        kernel(lambda array: inner(array, 5))(np.zeros(2))


def test_scratch_arrays_have_their_length_and_width():
    def use():
        wide, narrow = scratch(3), scratch_moves(5)
        wide[2], narrow[4] = 2**40, 7
        return len(wide), len(narrow), wide[2] + narrow[4], narrow.itemsize

    assert kernel(use)() == (3, 5, 2**40 + 7, 2)


def test_an_unsigned_kernel_counts_from_the_end_only_with_a_constant():
    def swap(array, index):
        array[index], array[-1] = array[-1], array[index]
        return array[0]

    assert kernel(swap)(np.arange(3), -3) == unsigned_kernel(swap)(np.arange(3), 0) == 2
    with pytest.raises(IndexError):  # so it was not given the other's code from the cache, either
        unsigned_kernel(swap)(np.arange(3), -3)


def test_fetching_ahead_is_a_hint_that_may_name_any_address():
    fresh = kernel(fetch_ahead.py_func)
    fresh(np.zeros(1), 2**50, 2**50 + 256)
    assert "llvm.prefetch" in fresh.inspect_llvm(fresh.signatures[0])


@pytest.mark.parametrize("compiled", [True, False])
def test_adding_rows_rounds_as_one_sum_after_another_does(compiled, monkeypatch):
    rng = np.random.default_rng(0)
    sums, factors, rows = (rng.normal(size=shape).astype(np.float32) for shape in (70, 9, (9, 64)))
    expected, places = sums.copy(), np.array([1, 4, 5, 8])
    for place in places:
        expected[:64] += factors[place] * rows[place]
    monkeypatch.setattr(numba.config, "DISABLE_JIT", not compiled)
    add_rows = numba_internals.row_adder(64)
    kernel(lambda a, b, c, d: add_rows(a, b, c, d))(sums, factors, rows, places)
    assert sums.tobytes() == expected.tobytes()


def test_copying_by_words_copies_one_whole_record():
    words = np.arange(9)
    kernel(lambda rows: numba_internals.copy_words(rows[1], rows[0]))(words.view("i8,i8,i8"))
    assert words.tolist() == [0, 1, 2, 0, 1, 2, 6, 7, 8]


def test_only_our_first_compile_is_announced_and_a_users_jitclass_works(capsys):
    say_once.cache_clear()

    @jitclass([("count", numba.int64)])
    class Counter:
        def __init__(self):
            self.count = 3

    assert Counter().count == 3 and capsys.readouterr().err == ""
    was_compiled(double, 1), was_compiled(double, 1.0)
    assert capsys.readouterr().err.count("compiling") == 1


@kernel
def _triangle(number):
    if number == 0:
        return 0
    return number + _triangle(number - 1)


def test_a_kernel_that_calls_itself_can_be_part_of_another():
    @kernel
    def doubled(number):
        return 2 * _triangle(number)

    assert doubled(4) == 20


def test_writing_past_the_caches_writes():
    write = numba_internals.uncached_writer()

    @kernel
    def count(out):
        for place in range(1, len(out)):
            write(out, place, -place)

    out = np.zeros(5, np.int64)
    count(out)
    assert out.tolist() == [0, -1, -2, -3, -4]
