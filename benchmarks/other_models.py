"""Time rq, theil_sen and knn beside their peers: ``python benchmarks/other_models.py [SHRINK]``.

SHRINK divides the numbers of rows. Peers that are not installed are skipped. pylm starts from a
frame and a formula, while the peers in Python are handed ready arrays.
"""

import math
import sys
import tracemalloc
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.stats import theilslopes
from timing import best_seconds, milliseconds, print_table, r_seconds, ratio, seconds

from pylm import confint, knn, predict, rq, theil_sen


def make_frame(rows, columns, seed=0):
    """Normal predictors, and their sum with heavy-tailed noise."""
    random = np.random.default_rng(seed)
    names = [f"x{number}" for number in range(1, columns + 1)]
    frame = pd.DataFrame(random.normal(size=(rows, columns)), columns=names)
    return frame.assign(y=frame.sum(axis=1) + random.standard_t(3, rows))


def quantile_regression(rows):
    frame = make_frame(rows, 5)
    # quantreg's default is slow on many rows, for which it has the other two methods.
    methods = {f'quantreg, `"{method}"`': method for method in ("br", "fn", "pfn")}
    in_r = [f"quantreg::rq(y ~ ., data = d, method = '{method}')" for method in methods.values()]
    peers = dict(zip(methods, r_seconds(in_r, d=frame), strict=True))
    if find_spec("statsmodels"):
        from statsmodels.regression.quantile_regression import QuantReg

        x, y = frame.assign(y=1.0).to_numpy(), frame["y"].to_numpy()
        peers["statsmodels"] = best_seconds(lambda: QuantReg(y, x).fit(q=0.5))
    return f"`rq`, {rows:,} × 5", best_seconds(lambda: rq("y ~ .", data=frame)), peers


def median_slope(rows):
    frame = make_frame(rows, 1)
    x, y = frame["x1"].to_numpy(), frame["y"].to_numpy()
    # SciPy always finds the interval too.
    ours = best_seconds(lambda: confint(theil_sen("y ~ x1", data=frame)))
    peers = {"SciPy": best_seconds(lambda: theilslopes(y, x))}
    return f"`theil_sen` and `confint`, {rows:,} points", ours, peers


def nearest_neighbours(rows):
    train, test = make_frame(rows, 4), make_frame(rows, 4, seed=1)
    train["y"] = pd.qcut(train["y"], 3, labels=["low", "middle", "high"])
    peers = {}
    if find_spec("sklearn"):
        from sklearn.neighbors import KNeighborsClassifier

        x, new_x = (frame.drop(columns="y").to_numpy() for frame in (train, test))
        codes = train["y"].cat.codes.to_numpy()
        for name, jobs in [("scikit-learn", None), ("scikit-learn, `n_jobs=-1`", -1)]:
            model = KNeighborsClassifier(5, n_jobs=jobs)
            peers[name] = best_seconds(lambda model=model: model.fit(x, codes).predict(new_x))
    ours = best_seconds(lambda: predict(knn("y ~ .", data=train), test))
    return f"`knn` and `predict`, {rows:,} × 4", ours, peers


def median_slope_memory(rows):
    frame = make_frame(rows, 1)
    tracemalloc.start()
    taken = seconds(lambda: theil_sen("y ~ x1", data=frame))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"`theil_sen` on {rows:,} points takes {taken:.1f} s and {peak / 1e6:.0f} MB at most."


def main(shrink=1):
    jobs = [(quantile_regression, 100_000), (median_slope, 10_000), (nearest_neighbours, 100_000)]
    table = []
    for measure, rows in jobs:
        job, ours, peers = measure(rows // shrink)
        timed = [
            (peer, milliseconds(theirs), ratio(theirs, ours))
            for peer, theirs in peers.items()
            if not math.isnan(theirs)
        ]
        table += [(job, milliseconds(ours), *peer) for peer in timed or [("-",) * 3]]
    print_table(table, ["job", "pylm (ms)", "peer", "peer (ms)", "peer / pylm"])
    print(median_slope_memory(1_000_000 // shrink))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
