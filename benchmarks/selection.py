"""Time step, drop1 and anova beside R: ``python benchmarks/selection.py [SHRINK]``.

SHRINK divides the number of rows of the large frame. Each verb is handed a finished fit.
"""

import sys

import numpy as np
import pandas as pd
from timing import first_use_timer, milliseconds, print_table, r_seconds, ratio

from pylm import anova, drop1, lm, step
from pylm.datasets import mtcars

ROWS, PREDICTORS, ACTIVE = 100_000, 30, 15
JOBS = {
    "step, backward": ("step(full, trace = 0)", lambda full, _: step(full, trace=0)),
    "step, forward": (
        "step(null, formula(full), direction = 'forward', trace = 0)",
        lambda full, null: step(null, full, direction="forward", trace=0),
    ),
    "drop1": ("drop1(full, test = 'F')", lambda full, _: drop1(full, test="F")),
    "anova": ("anova(full)", lambda full, _: anova(full)),
    "anova of two fits": ("anova(null, full)", lambda full, null: anova(null, full)),
}


def make_frame(rows):
    """Normal predictors, half of which have no effect."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, PREDICTORS))).add_prefix("x")
    return frame.assign(y=frame.iloc[:, :ACTIVE].sum(axis=1) + random.normal(size=rows))


def compare(name, frame):
    fits = lm("y ~ .", data=frame), lm("y ~ 1", data=frame)
    timer = first_use_timer(*fits)
    setup = "full <- lm(y ~ ., d); null <- lm(y ~ 1, d)"
    in_r = r_seconds([code for code, _ in JOBS.values()], setup, d=frame)
    for (job, (_, verb)), theirs in zip(JOBS.items(), in_r, strict=True):
        ours = timer(lambda verb=verb: verb(*fits))
        yield job, name, milliseconds(ours), milliseconds(theirs), ratio(theirs, ours)


def main(shrink=1):
    rows = ROWS // shrink
    table = [
        *compare("mtcars", mtcars.rename(columns={"mpg": "y"})),
        *compare(f"{rows:,} × {PREDICTORS}", make_frame(rows)),
    ]
    print_table(table, ["job", "data", "pylm (ms)", "R (ms)", "speed-up"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
