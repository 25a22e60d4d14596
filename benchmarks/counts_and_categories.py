"""Time glm_nb, polr and multinom: ``python benchmarks/counts_and_categories.py [SHRINK]``.

The peers are MASS, nnet and statsmodels; those that are not installed are skipped. Each job goes
from a formula to the coefficients and their standard errors. statsmodels uses its quickest method
that converges. SHRINK divides the number of rows of the large jobs, on which a peer runs only once.
"""

import math
import sys
import tracemalloc
import warnings
from importlib.util import find_spec

import numpy as np
import pandas as pd
from timing import best_seconds, milliseconds, print_table, r_numbers, r_seconds, ratio, seconds

import pylm
from pylm.datasets import warpbreaks

TERMS = "x1 + x2 + x3 + x4 + x5 + g"
IN_R = {
    "glm_nb": "vcov(glm.nb({}, d))",
    "polr": "vcov(polr({}, d, Hess = TRUE))",
    "multinom": "vcov(multinom({}, d, Hess = TRUE, trace = FALSE))",
}


def make_frame(rows):
    random = np.random.default_rng(0)
    x, g = random.normal(size=(rows, 5)), random.integers(4, size=rows)
    eta = x @ [0.5, -0.3, 0.2, 0.1, 0] + g / 5
    frame = pd.DataFrame(x, columns=[f"x{k + 1}" for k in range(5)])
    grade = np.digitize(eta + random.logistic(size=rows), [-1, 0.3, 1.5])
    return frame.assign(
        g=pd.Categorical(g),
        count=random.negative_binomial(2, 2 / (2 + np.exp(1 + eta))),
        grade=pd.Categorical(grade, ordered=True),
    )


def in_statsmodels(model, formula, frame):
    from statsmodels.formula import api
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    if model == "glm_nb":
        return api.negativebinomial(formula, frame).fit(method="newton", disp=False).bse
    response = formula.split()[0]
    codes = frame.assign(**{response: frame[response].cat.codes})
    if model == "multinom":
        return api.mnlogit(formula, codes).fit(disp=False).bse
    return OrderedModel.from_formula(formula, codes, distr="logit").fit(method="lbfgs", disp=0).bse


def compare(model, formula, frame):
    ours = best_seconds(lambda: pylm.vcov(getattr(pylm, model)(formula, frame)))
    job, setup, is_large = (
        IN_R[model].format(formula),
        "library(MASS); library(nnet)",
        len(frame) > 5000,
    )
    if is_large:
        (r,) = r_numbers([f"system.time({job})[['elapsed']]"], setup, d=frame)
    else:
        (r,) = r_seconds([job], setup, d=frame)
    other = math.nan
    if find_spec("statsmodels"):
        other = (seconds if is_large else best_seconds)(
            lambda: in_statsmodels(model, formula, frame)
        )
    return f"`{model}`, {len(frame):,} rows", milliseconds(ours), ratio(r, ours), ratio(other, ours)


def growth(model, formula, frame):
    tracemalloc.start()
    taken = seconds(lambda: getattr(pylm, model)(formula, frame))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"`{model}` on {len(frame):,} rows takes {taken:.2f} s and {peak / 1e6:.0f} MB at most."


def main(shrink=1):
    warnings.simplefilter("ignore")
    large, huge = make_frame(200_000 // shrink), make_frame(2_000_000 // shrink)
    table, notes = [], []
    for model, response in (("glm_nb", "count"), ("polr", "grade"), ("multinom", "grade")):
        textbook = "breaks ~ wool + tension" if model == "glm_nb" else "tension ~ breaks + wool"
        formula = f"{response} ~ {TERMS}"
        table += [compare(model, textbook, warpbreaks), compare(model, formula, large)]
        notes.append(growth(model, formula, huge))
    print_table(table, ["job", "pylm (ms)", "R / pylm", "statsmodels / pylm"])
    print(*notes, sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
