import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def _no_open_pictures():
    pyplot.close("all")
