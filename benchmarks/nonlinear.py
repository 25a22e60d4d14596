"""Time nls beside R's and SciPy's curve_fit: ``python benchmarks/nonlinear.py [SHRINK]``.

SHRINK divides the numbers of rows. pylm and R start from a frame and a formula, while curve_fit
is handed ready arrays and a Python function.
"""

import sys

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit
from timing import best_seconds, milliseconds, print_table, r_seconds, ratio

from pylm import coef, nls
from pylm.datasets import Puromycin

# Each model has its formula, the same in Python, and its true and starting values.
SATURATION = ("y ~ a * x/(b + x)", lambda x, a, b: a * x / (b + x), None, {"a": 200, "b": 0.05})
DECAY = (
    "y ~ a * exp(-b * x) + d",
    lambda x, a, b, d: a * np.exp(-b * x) + d,
    (5, 0.7, 1),
    {"a": 3, "b": 1, "d": 0.5},
)
PEAK = (
    "y ~ a * exp(-b * x) + h * exp(-((x - m)/s)^2)",
    lambda x, a, b, h, m, s: a * np.exp(-b * x) + h * np.exp(-(((x - m) / s) ** 2)),
    (5, 0.7, 2, 3, 0.5),
    {"a": 4, "b": 1, "h": 1.5, "m": 2.8, "s": 0.7},
)


def simulated(model, rows):
    _, function, truth, _ = model
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, rows)
    return pd.DataFrame({"x": x, "y": function(x, *truth) + random.normal(0, 0.2, rows)})


def compare(name, model, frame):
    formula, function, _, start = model
    x, y = frame["x"].to_numpy(), frame["y"].to_numpy()

    def ours():
        return nls(formula, frame, start)

    def scipys():
        return curve_fit(function, x, y, list(start.values()))

    np.testing.assert_allclose(coef(ours()), scipys()[0], rtol=1e-3)
    listed = ", ".join(f"{key} = {value}" for key, value in start.items())
    seconds = best_seconds(ours)
    peers = [
        *r_seconds([f"nls({formula}, rows, list({listed}))"], rows=frame),
        best_seconds(scipys),
    ]
    cells = [cell for peer in peers for cell in (milliseconds(peer), ratio(peer, seconds))]
    return [f"{name}, {len(frame):,} × {len(start)}", milliseconds(seconds), *cells]


def main(shrink=1):
    small = Puromycin.rename(columns={"conc": "x", "rate": "y"})
    table = [compare("Puromycin", SATURATION, small)]
    for name, model, rows in [
        ("decay", DECAY, 10_000),
        ("decay", DECAY, 1_000_000),
        ("decay and peak", PEAK, 1_000_000),
    ]:
        table.append(compare(name, model, simulated(model, rows // shrink)))
    print_table(table, ["`nls`", "pylm (ms)", "R (ms)", "ratio", "curve_fit (ms)", "ratio"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
