"""Time fits with learned terms beside R: ``python benchmarks/transforms.py [ROWS]``."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from timing import best_seconds, milliseconds, print_table, r_seconds, ratio

from pylm import lm

TERMS = ["poly(x, 3)", "scale(x)", "ns(x, 4)", "bs(x, 6)", "cut(x, 4)", "C(factor(k), helmert)"]


def main(most_rows=1_000_000):
    random = np.random.default_rng(0)
    formulas = [f"y ~ {term}" for term in TERMS]
    for rows in (32, most_rows):
        x, y = random.normal(size=(2, rows))
        data = pd.DataFrame({"x": x, "y": y, "k": np.arange(rows) % 5})
        ours = [best_seconds(partial(lm, formula, data)) for formula in formulas]
        theirs = r_seconds([f"lm({f}, d)" for f in formulas], "library(splines)", d=data)
        table = [
            [term, milliseconds(mine), milliseconds(in_r), ratio(in_r, mine)]
            for term, mine, in_r in zip(TERMS, ours, theirs, strict=True)
        ]
        print_table(table, [f"{rows:,} rows", "pylm, ms", "R, ms", "speed-up"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
