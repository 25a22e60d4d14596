import numpy as np
import pandas as pd
import pytest

import pylm
from pylm.datasets import mtcars

FIT = pylm.lm("mpg ~ wt + factor(cyl)", mtcars)
MEANS = pylm.emmeans(FIT, "cyl")
RAGGED, MATRIX = [1, [2, 3]], np.ones((2, 2))


@pytest.mark.parametrize(
    ("verb", "arguments", "name", "value"),
    [
        ("Anova", [FIT], "test_statistic", MATRIX),
        ("augment", [FIT], "se_fit", "no"),
        ("bptest", [FIT], "studentize", "FALSE"),
        ("coeftest", [FIT], "vcov", RAGGED),
        ("coeftest", [FIT], "df", MATRIX),
        ("contrast", [MEANS], "interaction", 1.5),
        ("contrast", [MEANS], "name", 3),
        ("contrast", [MEANS], "by", pd.NA),
        ("deltaMethod", [FIT, "wt"], "parameterNames", 4),
        ("deltaMethod", [FIT, "wt"], "func", ["a"]),
        ("dwtest", [FIT], "exact", "FALSE"),
        ("emmeans", [FIT, "cyl"], "at", MATRIX),
        ("emmeans", [FIT, "cyl"], "infer", RAGGED),
        ("glht", [FIT], "df", MATRIX),
        ("logLik", [FIT], "REML", "FALSE"),
        ("outlierTest", [FIT], "labels", RAGGED),
        ("tidy", [FIT], "exponentiate", "FALSE"),
        ("vcovHC", [FIT], "type", MATRIX),
    ],
)
def test_the_error_names_the_argument(verb, arguments, name, value):
    with pytest.raises(pylm.PylmError, match=name):
        getattr(pylm, verb)(*arguments, **{name: value})


@pytest.mark.parametrize("h", [MATRIX, lambda t: "x", lambda t: [1, 2]])
def test_a_transformation_must_give_numbers(h):
    pylm.set_seed(1)
    with pytest.raises(pylm.PylmError, match="hdot"):
        pylm.boot_ci(pylm.boot(pylm.lm("mpg ~ wt", mtcars), R=50), type="norm", h=h)
