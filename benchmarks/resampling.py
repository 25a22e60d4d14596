"""Time resampling and subset searches beside R: ``python benchmarks/resampling.py [SHRINK]``.

SHRINK divides the number of rows of the large frame. Each verb is handed a finished fit. R's
`boot` takes no fit, so there it is handed a function that refits.
"""

import sys

import numpy as np
import pandas as pd
from timing import best_seconds, first_use_timer, milliseconds, print_table, r_seconds, ratio

from pylm import (
    boot,
    boot_ci,
    coef,
    cv_glm,
    glm,
    lm,
    regsubsets,
    simulate,
    stepAIC,
    summary,
)
from pylm.datasets import mtcars

ROWS = 100_000
SETUP = """
suppressMessages({library(boot); library(leaps); library(MASS)})
refit <- function(d, i) coef(lm(y ~ a + b, d[i, ]))
refit_counts <- function(d, i) coef(glm(k ~ a + b, poisson, d[i, ]))
middle <- function(x, i) mean(x[i])
fit <- lm(y ~ a + b, d); linear <- glm(y ~ poly(a, 2) + b, data = d)
counts <- glm(k ~ a + b, poisson, d); full <- lm(y ~ ., d)
if (nrow(d) < 1000) replicates <- boot(d$y, middle, 2000)
"""


def refit(d, i):
    return coef(lm("y ~ a + b", d.iloc[i - 1]))


def middle(x, i):
    return x[i - 1].mean()


def models(d):
    linear, counts = glm("y ~ poly(a, 2) + b", data=d), glm("k ~ a + b", "poisson", d)
    return lm("y ~ a + b", d), lm("y ~ .", d), linear, counts


def jobs(d, fit, full, linear, counts):
    """Each job's name, its R code and its Python."""
    is_small = len(d) < 1000
    many, few = (500, 100) if is_small else (20, 3)
    y = d["y"].to_numpy()
    yield f"boot(lm), R = {many}", f"boot(d, refit, {many})", lambda: boot(fit, R=many)
    yield f"boot(glm), R = {few}", f"boot(d, refit_counts, {few})", lambda: boot(counts, R=few)
    yield f"boot around lm, R = {few}", f"boot(d, refit, {few})", lambda: boot(d, refit, few)
    yield f"boot of a mean, R = {many}", f"boot(d$y, middle, {many})", lambda: boot(y, middle, many)
    if is_small:
        replicates = boot(y, middle, 2000)
        kinds = ["norm", "basic", "perc", "bca"]
        yield "boot_ci", "boot.ci(replicates)", lambda: boot_ci(replicates, type=kinds)
        yield "cv_glm, linear, leave one out", "cv.glm(d, linear)", lambda: cv_glm(d, linear)
    yield "cv_glm, linear, 4 folds", "cv.glm(d, linear, K = 4)", lambda: cv_glm(d, linear, K=4)
    yield "cv_glm, Poisson, 4 folds", "cv.glm(d, counts, K = 4)", lambda: cv_glm(d, counts, K=4)
    yield "simulate lm", "simulate(fit, 10)", lambda: simulate(fit, 10)
    yield "simulate Poisson", "simulate(counts, 10)", lambda: simulate(counts, 10)
    yield "stepAIC", "stepAIC(full, trace = 0)", lambda: stepAIC(full, trace=0)
    yield "regsubsets", "summary(regsubsets(y ~ ., d))", lambda: summary(regsubsets("y ~ .", d))


def searches(d):
    for method in ("exhaustive", "forward"):
        code = f"regsubsets(y ~ ., d, nvmax = 20, method = '{method}')"
        yield (
            f"regsubsets, {method}",
            code,
            lambda method=method: regsubsets("y ~ .", d, nvmax=20, method=method),
        )


def compare(name, frame, listed, timer=best_seconds, setup=SETUP):
    listed = list(listed)
    in_r = r_seconds([code for _, code, _ in listed], setup, d=frame)
    for (job, _, ours), theirs in zip(listed, in_r, strict=True):
        taken = timer(ours)
        yield job, name, milliseconds(taken), milliseconds(theirs), ratio(theirs, taken)


def make_frame(rows, slopes):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, len(slopes)))).add_prefix("x")
    return frame.assign(y=frame @ np.array(slopes) + random.normal(size=rows))


def main(shrink=1):
    small = mtcars.rename(columns={"mpg": "y", "wt": "a", "hp": "b", "carb": "k"})
    large = make_frame(ROWS // shrink, [1, 1, 0.5, 0, 0, 0]).rename(columns={"x0": "a", "x1": "b"})
    large["k"] = np.random.default_rng(1).poisson(np.exp(large["a"] / 3))
    table = []
    for name, frame in (("mtcars", small), (f"{len(large):,} × 7", large)):
        fits = models(frame)
        table += compare(name, frame, jobs(frame, *fits), first_use_timer(*fits))
    # Equal slopes are the hardest case for a search that cuts off branches.
    for name, slopes in (("falling", np.linspace(0.5, 0, 20)), ("equal", np.ones(20))):
        frame = make_frame(500, slopes)
        table += compare(f"500 × 20, {name} slopes", frame, searches(frame), setup="library(leaps)")
    print_table(table, ["job", "data", "pylm (ms)", "R (ms)", "speed-up"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
