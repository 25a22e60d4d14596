"""Time predictions and diagnostics beside R: ``python benchmarks/diagnostics.py [ROWS]``."""

import sys

import numpy as np
import pandas as pd
from timing import first_use_timer, milliseconds, print_table, r_seconds, ratio

import pylm

PREDICTORS = 10
R_SETUP = """
for (package in c("lmtest", "sandwich")) suppressMessages(require(package, character.only = TRUE))
fit <- lm(y ~ . - firm, data = d)
one <- d[1, ]
"""


def make_frame(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{k}": random.normal(size=rows) for k in range(PREDICTORS)})
    noise, firms = random.normal(size=rows), random.integers(0, max(5, rows // 200), rows)
    return frame.assign(y=frame.sum(axis=1) + noise, firm=firms)


def compare(rows):
    d = make_frame(rows)
    fit, one = pylm.lm("y ~ . - firm", data=d), d.head(1)
    jobs = {
        "predict(fit, one)": lambda: pylm.predict(fit, one),
        'predict(fit, one, interval = "pred")': lambda: pylm.predict(fit, one, interval="pred"),
        'predict(fit, d, interval = "pred")': lambda: pylm.predict(fit, d, interval="pred"),
        "confint(fit)": lambda: pylm.confint(fit),
        "cooks.distance(fit)": lambda: pylm.cooks_distance(fit),
        "influence.measures(fit)": lambda: pylm.influence_measures(fit),
        "vcovHC(fit)": lambda: pylm.vcovHC(fit),
        "vcovCL(fit, ~firm)": lambda: pylm.vcovCL(fit, "~firm"),
        "bptest(fit)": lambda: pylm.bptest(fit),
        "dwtest(fit)": lambda: pylm.dwtest(fit),
    }
    timer = first_use_timer(fit)
    times = zip(jobs, map(timer, jobs.values()), r_seconds(jobs, R_SETUP, d=d), strict=True)
    return [
        [f"`{job}`", f"{rows:,}", milliseconds(ours), milliseconds(theirs), ratio(theirs, ours)]
        for job, ours, theirs in times
    ]


def main(rows=1_000_000):
    headers = [f"job, {PREDICTORS} predictors", "rows", "pylm (ms)", "R (ms)", "speed-up"]
    print_table(compare(50) + compare(rows), headers)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
