import numpy as np
import pytest


def pytest_runtest_setup(item):
    # R's own last bit differs on such a machine, from the one that was recorded.
    if item.name == "to-the-last-bit" and np.finfo(np.longdouble).nmant != 63:
        pytest.skip("sums are not in the 80-bit precision in which R's were recorded")
