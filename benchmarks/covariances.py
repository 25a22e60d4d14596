"""Time robust covariances beside R: ``python benchmarks/covariances.py [ROWS]``.

The second table sets them beside the fit itself, for a factor of 1,500 levels on 60,000 rows.
"""

import sys

import numpy as np
import pandas as pd
from diagnostics import PREDICTORS, R_SETUP, make_frame
from timing import first_use_timer, milliseconds, print_table, r_seconds, ratio

import pylm

SEVERAL = "cbind(y, x0) ~ x1 + x2 + x3"


def compare(rows):
    d = make_frame(rows)
    fit, several = pylm.lm("y ~ . - firm", data=d), pylm.lm(SEVERAL, data=d)
    jobs = {
        "sandwich(fit)": lambda: pylm.sandwich(fit),
        "vcovHC(fit)": lambda: pylm.vcovHC(fit),
        "vcovHC(several)": lambda: pylm.vcovHC(several),
        "car::hccm(fit)": lambda: pylm.hccm(fit),
        "vcovCL(fit, ~firm)": lambda: pylm.vcovCL(fit, "~firm"),
        'vcovCL(fit, ~firm, "HC3")': lambda: pylm.vcovCL(fit, "~firm", "HC3"),
        "NeweyWest(fit)": lambda: pylm.NeweyWest(fit),
        "coefci(fit, vcov = vcovHC)": lambda: pylm.coefci(fit, vcov=pylm.vcovHC),
    }
    timer = first_use_timer(fit, several)
    in_r = r_seconds(jobs, f"{R_SETUP}\nseveral <- lm({SEVERAL}, d)", d=d)
    return [
        [f"`{job}`", f"{rows:,}", milliseconds(ours), milliseconds(theirs), ratio(theirs, ours)]
        for job, ours, theirs in zip(jobs, map(timer, jobs.values()), in_r, strict=True)
    ]


def beside_the_fit(rows=60_000, levels=1_500):
    random = np.random.default_rng(0)
    d = pd.DataFrame({name: random.normal(size=rows) for name in ("y", "x", "z")})
    d["firm"] = pd.Categorical(random.integers(0, levels, rows))
    d["state"], d["worker"] = random.integers(0, 50, rows), random.integers(0, rows // 3, rows)
    fit = pylm.lm("y ~ x + z + firm", data=d)
    jobs = {
        "lm(y ~ x + z + firm)": lambda: pylm.lm("y ~ x + z + firm", data=d),
        "vcovCL(fit, ~firm)": lambda: pylm.vcovCL(fit, "~firm"),
        "vcovCL(fit, ~state), 50 clusters": lambda: pylm.vcovCL(fit, "~state"),
        "vcovCL(fit, ~worker), 19,000 clusters": lambda: pylm.vcovCL(fit, "~worker"),
        "vcovHC(fit)": lambda: pylm.vcovHC(fit),
    }
    times = list(map(first_use_timer(fit), jobs.values()))
    return [
        [job, milliseconds(taken), f"{taken / times[0]:.1f}x"]
        for job, taken in zip(jobs, times, strict=True)
    ]


def main(rows=100_000):
    headers = [f"job, {PREDICTORS} predictors", "rows", "pylm (ms)", "R (ms)", "speed-up"]
    print_table(compare(50) + compare(rows), headers)
    print_table(beside_the_fit(), ["job, 1,500 firms", "pylm (ms)", "times the fit"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
