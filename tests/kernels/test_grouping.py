import numpy as np
import pytest

from mr.kernels.grouping import gather


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "i8", "f4", "f8", "?"])
@pytest.mark.parametrize("count", [10, 100_000])
def test_gather_is_indexing(dtype, count):
    rng = np.random.default_rng(count)
    values = rng.uniform(0, 200, 2000).astype(dtype)[::2]
    rows = rng.integers(len(values), size=count, dtype=np.uint32)
    gathered = gather(values, rows)
    assert gathered.dtype == values.dtype
    assert np.array_equal(gathered, values[rows])


@pytest.mark.parametrize("count", [10, 100_000])
def test_gather_never_reads_outside_the_values(count):
    rows = np.arange(count, dtype=np.uint32)
    assert np.array_equal(gather(np.arange(7), rows), rows % 7)
    with pytest.raises(IndexError):
        gather(np.arange(0), rows)
