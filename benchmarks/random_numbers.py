"""Time the random generators beside R: ``python benchmarks/random_numbers.py [DRAWS]``.

R is timed too when `RSCRIPT` names its Rscript, or one is on the PATH.
"""

import os
import shutil
import subprocess
import sys
import timeit

from tabulate import tabulate

from pylm import rng

REPEATS = 7
# Each line is both R and Python. `p` holds n probabilities, and `w` 1,000 weights.
SETUP = "n = {draws}; p = runif(n); w = runif(1000)"
JOBS = [
    "runif(n)",
    "rnorm(n)",
    "rexp(n)",
    "rbinom(n, 1, p)",
    "rbinom(n, 20, 0.4)",
    "rbinom(n, 200, 0.4)",
    "rbinom(n, 200, p)",
    "rpois(n, 3.5)",
    "rpois(n, 8 * p)",
    "rpois(n, 50)",
    "sample(n)",
    "sample(n, n, TRUE)",
    "sample(1000, n, TRUE, w)",
]


def time_pylm(setup):
    scope = {name: getattr(rng, name) for name in rng.__all__} | {"TRUE": True}
    exec(setup, scope)
    return [min(timeit.repeat(job, number=1, repeat=REPEATS, globals=scope)) for job in JOBS]


def time_r(rscript, setup):
    timing = "{{start <- Sys.time(); {job}; as.numeric(Sys.time() - start, units = 'secs')}}"
    lines = [f"cat(min(replicate({REPEATS}, {timing.format(job=job)})), '')" for job in JOBS]
    script = "\n".join([setup, *lines])
    printed = subprocess.check_output([rscript, "-"], input=script, text=True)
    return [float(seconds) for seconds in printed.split()]


def main(draws=1_000_000):
    setup = SETUP.format(draws=draws)
    ours = time_pylm(setup)
    table = {
        f"n = {draws:,}": [f"`{job}`" for job in JOBS],
        "pylm (ms)": [1000 * seconds for seconds in ours],
    }
    if rscript := os.environ.get("RSCRIPT") or shutil.which("Rscript"):
        theirs = time_r(rscript, setup)
        table["R (ms)"] = [1000 * seconds for seconds in theirs]
        table["R / pylm"] = [r / pylm for r, pylm in zip(theirs, ours, strict=True)]
    print(tabulate(table, headers="keys", tablefmt="github", floatfmt=".2f"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
