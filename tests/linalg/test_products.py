import numpy as np
import pytest

from pylm.linalg.products import lower_gram, matmul, surely_finite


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
    ids=str,
)
def test_any_layout_gives_numpys_product(left, right, orders):
    random = np.random.default_rng(0)
    a, b = (
        np.array(random.normal(size=s), order=o) for s, o in zip((left, right), orders, strict=True)
    )
    np.testing.assert_allclose(matmul(a, b), a @ b, atol=1e-12, strict=True)


@pytest.mark.parametrize(
    "shape", [(40_001, 3, 5), (3, 40_001, 5), (3, 5, 40_001), (900, 2, 900)], ids=str
)
def test_long_thin_products_are_numpys(shape):
    random = np.random.default_rng(0)
    left, right = random.normal(size=shape[:2]), random.normal(size=shape[1:])
    np.testing.assert_allclose(matmul(left, right), left @ right, atol=1e-9)


def test_the_gram_matrix_of_a_few_long_rows():
    rows = np.random.default_rng(0).normal(size=(4, 40_001))
    np.testing.assert_allclose(lower_gram(rows), np.tril(rows @ rows.T), atol=1e-9)


def test_an_infinity_in_the_last_run_is_seen():
    numbers = np.ones(140_000)
    assert surely_finite(numbers)
    numbers[-1] = np.inf
    assert not surely_finite(numbers)
