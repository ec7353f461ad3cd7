import numba
import numpy as np
import pytest

from spin_env.core.kernel import kernel
from spin_env.core.records import Int8, Record, dtype_of
from spin_env.core.stream import MAX_SEED, derive, derive_many
from spin_env.games import GAME_IDS, make_game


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


def misplaced(dtype, start=0):
    """The numbers in a record that do not lie on a multiple of their size."""
    if dtype.shape:
        return [bad for i in range(2) for bad in misplaced(dtype.base, start + i * dtype.base.itemsize)]
    if dtype.names:
        return [bad for kind, offset in dtype.fields.values() for bad in misplaced(kind, start + offset)]
    return [start] if start % dtype.itemsize else []


@pytest.mark.parametrize("name", GAME_IDS)
def test_every_number_in_a_record_is_aligned_as_a_gpu_demands(name):
    game = make_game(name)
    assert misplaced(np.dtype([("a", np.int8), ("b", np.int16)])) == [1]
    for dtype in (game.state_dtype, game.rules.dtype):
        assert misplaced(np.dtype((dtype, (2,)))) == [] and numba.from_dtype(dtype).aligned
