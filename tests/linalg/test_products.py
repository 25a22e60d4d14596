import numpy as np
import pytest

from pylm.linalg.products import matmul


@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((90,), (90, 70)),
        ((1, 90), (90, 70)),
        ((70, 90), (90, 1)),
        ((3, 90), (90, 70)),
        ((5000, 1), (1, 2)),
    ],
)
def test_any_layout_gives_numpys_product(left, right, orders):
    random = np.random.default_rng(0)
    a, b = (
        np.array(random.normal(size=s), order=o) for s, o in zip((left, right), orders, strict=True)
    )
    np.testing.assert_allclose(matmul(a, b), a @ b, atol=1e-12, strict=True)
