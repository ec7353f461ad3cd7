import numpy as np
import pytest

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
