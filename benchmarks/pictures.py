"""Time drawing a picture and saving it as a PNG, against R and against plain matplotlib.

    python benchmarks/pictures.py [VALUES ...]

Every picture is 600 by 550 pixels, or 920 by 840 for a fit.
"""

import io
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats
from timing import best_seconds, first_use_timer, milliseconds, print_table, r_seconds, ratio

from pylm import boxplot, density, hist, lm, plot, stripchart

SIZES = (100, 1_000_000)


def saved(picture):
    picture.figure.savefig(io.BytesIO(), format="png", dpi=100)
    plt.close("all")


def plain(draw):
    _, ax = plt.subplots(figsize=(6, 5.5))
    draw(ax)
    return ax


def smoothed(ax, y):
    grid = np.linspace(y.min(), y.max(), 512)
    ax.plot(grid, stats.gaussian_kde(y)(grid))


def strips(ax, d):
    ax.plot(d["y"], d["g"].cat.codes, "s", fillstyle="none")


def jobs(d, fit):
    """Each job in pylm, in R and in matplotlib, which has no diagnostic plots."""
    x, y = d["x"], d["y"]
    return {
        "plot": (lambda: plot(x, y), "plot(d$x, d$y)", lambda ax: ax.plot(x, y, "o", mfc="none")),
        "plot(fit)": (lambda: plot(fit), "par(mfrow = c(2, 2)); plot(fit)", None),
        "hist": (lambda: hist(y), "hist(d$y)", lambda ax: ax.hist(y, "sturges")),
        "density": (
            lambda: plot(density(y)),
            "plot(density(d$y))",
            lambda ax: smoothed(ax, y),
        ),
        "boxplot": (
            lambda: boxplot("y ~ g", d),
            "boxplot(y ~ g, d)",
            lambda ax: ax.boxplot([part for _, part in y.groupby(d["g"], observed=True)]),
        ),
        "stripchart": (
            lambda: stripchart("y ~ g", d),
            "stripchart(y ~ g, d)",
            lambda ax: strips(ax, d),
        ),
    }


def compare(name, ours, in_r, in_matplotlib, d, timer):
    pixels = "920, 840" if name == "plot(fit)" else "600, 550"
    job = f"png(path, {pixels}, res = 100); {in_r}; dev.off()"
    (r,) = r_seconds([job], "fit <- lm(y ~ x, d); path <- tempfile()", d=d)
    taken = timer(lambda: saved(ours()))
    peer = best_seconds(lambda: saved(plain(in_matplotlib))) if in_matplotlib else np.nan
    times = map(milliseconds, (taken, r, peer))
    return [name, f"{len(d):,}", *times, ratio(r, taken), ratio(peer, taken)]


def main(sizes):
    plt.switch_backend("agg")
    rng, rows = np.random.default_rng(1), []
    for size in sizes:
        x = rng.normal(size=size)
        groups = pd.Categorical(rng.choice(list("abcde"), size))
        d = pd.DataFrame({"x": x, "y": x + rng.normal(size=size), "g": groups})
        timer = first_use_timer(fit := lm("y ~ x", d))
        rows += [compare(name, *job, d, timer) for name, job in jobs(d, fit).items()]
    times = ["pylm (ms)", "R (ms)", "matplotlib (ms)"]
    print_table(rows, ["picture", "values", *times, "against R", "against matplotlib"])


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or SIZES)
