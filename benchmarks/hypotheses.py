"""Time hypotheses and checks of a fit beside R: ``python benchmarks/hypotheses.py [ROWS]``."""

import sys

import numpy as np
import pandas as pd
from timing import first_use_timer, milliseconds, print_table, r_seconds, ratio

import pylm

MODEL = "x1 * g + x2 + x3 + x4 + x5"
R_SETUP = f"""
for (package in c("car", "lmtest", "MASS")) suppressMessages(require(package, character.only=TRUE))
fit <- lm(y ~ {MODEL}, data = d)
small <- update(fit, . ~ . - x5)
several <- lm(cbind(y, y2, y3) ~ {MODEL}, data = d)
"""


def make_frame(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{k}": random.normal(size=rows) for k in range(1, 6)})
    y, y2, y3 = frame.sum(axis=1).to_numpy() + random.normal(30, size=(3, rows))
    return frame.assign(y=y, y2=y2, y3=y3, g=pd.Categorical(np.resize(list("abcd"), rows)))


def compare(rows):
    d = make_frame(rows)
    fit, responses = pylm.lm(f"y ~ {MODEL}", data=d), f"cbind(y, y2, y3) ~ {MODEL}"
    small, several = pylm.update(fit, ". ~ . - x5"), pylm.lm(responses, data=d)
    jobs = {
        'linearHypothesis(fit, "x2 = x3")': lambda: pylm.linearHypothesis(fit, "x2 = x3"),
        "Anova(fit, white.adjust = TRUE)": lambda: pylm.Anova(fit, white_adjust=True),
        'deltaMethod(fit, "x2/x3")': lambda: pylm.deltaMethod(fit, "x2/x3"),
        "waldtest(small, fit)": lambda: pylm.waldtest(small, fit),
        'lrtest(fit, "x5")': lambda: pylm.lrtest(fit, "x5"),
        "resettest(fit)": lambda: pylm.resettest(fit),
        "bgtest(fit, 2)": lambda: pylm.bgtest(fit, 2),
        "ncvTest(fit)": lambda: pylm.ncvTest(fit),
        "outlierTest(fit)": lambda: pylm.outlierTest(fit),
        "boxcox(fit, plotit = FALSE)": lambda: pylm.boxcox(fit, plotit=False),
        "lm.influence(fit)": lambda: pylm.lm_influence(fit),
        "summary(manova(formula(several), d))": lambda: pylm.summary(pylm.manova(responses, d)),
        "Anova(several)": lambda: pylm.Anova(several),
    }
    timer = first_use_timer(fit, small, several)
    times = zip(jobs, map(timer, jobs.values()), r_seconds(jobs, R_SETUP, d=d), strict=True)
    return [
        [f"`{job}`", f"{rows:,}", milliseconds(ours), milliseconds(theirs), ratio(theirs, ours)]
        for job, ours, theirs in times
    ]


def main(rows=100_000):
    headers = ["job, 12 coefficients", "rows", "pylm (ms)", "R (ms)", "speed-up"]
    print_table(compare(50) + compare(rows), headers)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
