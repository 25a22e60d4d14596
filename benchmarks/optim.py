"""Time that `optim` spends outside the objective, beside SciPy and R: python -m benchmarks.optim

Each optimiser minimises the chained Rosenbrock function. Its overhead is its whole time, less the
time of calling the same functions at the same points in a plain loop, over the number of those
calls. R is timed too if `RSCRIPT` names its Rscript or that is on the PATH.
"""

import os
import shutil
import subprocess
import time
from functools import partial

import numpy as np
from scipy.optimize import minimize
from tabulate import tabulate

from pylm import optim

JOBS = [
    (method, size, analytic)
    for method, analytic in [
        ("Nelder-Mead", False),
        ("BFGS", False),
        ("BFGS", True),
        ("CG", False),
        ("CG", True),
    ]
    for size in (2, 20)
]

R_SCRIPT = """
rosenbrock <- function(x) {{
  head <- x[-length(x)]
  sum(100 * (x[-1] - head^2)^2 + (1 - head)^2)
}}
slope <- function(x) {{
  head <- x[-length(x)]
  gap <- x[-1] - head^2
  c(-400 * head * gap - 2 * (1 - head), 0) + c(0, 200 * gap)
}}
start <- rep(c(-1.2, 1), length.out = {size})
run <- function(fn, gr) optim(start, fn, if ({analytic}) gr, method = "{method}")
calls <- 0
counted <- function(f) function(x) {{ calls <<- calls + 1; f(x) }}
invisible(run(counted(rosenbrock), counted(slope)))
seconds <- replicate({repeats}, {{
  begun <- Sys.time()
  run(rosenbrock, slope)
  as.numeric(Sys.time() - begun, units = "secs")
}})
cat(min(seconds) / calls)
"""


def rosenbrock(x):
    x = x.tolist()
    return sum(100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2 for i in range(len(x) - 1))


def slope(x):
    head = x[:-1]
    gap = x[1:] - head**2
    gradient = np.zeros(len(x))
    gradient[:-1] = -400 * head * gap - 2 * (1 - head)
    gradient[1:] += 200 * gap
    return gradient


def run_pylm(start, method, fn, gr):
    optim(start, fn, gr, method=method)


def run_scipy(start, method, fn, gr):
    minimize(fn, start, jac=gr, method=method)


def calls_made(run, gr):
    calls = []

    def logged(function, x):
        calls.append((function, x.copy()))
        return function(x)

    run(partial(logged, rosenbrock), gr and partial(logged, gr))
    return calls


def replay(calls):
    for function, x in calls:
        function(x)


def seconds(job, *arguments):
    begun = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - begun


def microseconds_per_call(runs, gr, repeats):
    """The overhead and the whole time of each run. They take turns, to share any drift."""
    calls = [calls_made(run, gr) for run in runs]
    rounds = [
        [
            (seconds(run, rosenbrock, gr) / len(made), seconds(replay, made) / len(made))
            for run, made in zip(runs, calls, strict=True)
        ]
        for _ in range(repeats)
    ]
    return [(whole - inside, whole) for whole, inside in 1e6 * np.min(rounds, axis=0)]


def r_microseconds_per_call(method, size, analytic, repeats):
    rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not rscript:
        return None
    script = R_SCRIPT.format(method=method, size=size, analytic=int(analytic), repeats=repeats)
    ran = subprocess.run([rscript, "-"], input=script, text=True, capture_output=True, check=True)
    return 1e6 * float(ran.stdout)


def main(repeats=15):
    rows = []
    for method, size, analytic in JOBS:
        start = np.resize([-1.2, 1.0], size)
        runs = [partial(run, start, method) for run in (run_pylm, run_scipy)]
        (ours, whole), (theirs, _) = microseconds_per_call(
            runs, slope if analytic else None, repeats
        )
        in_r = r_microseconds_per_call(method, size, analytic, repeats)
        label = method + (" with gr" if analytic else "")
        rows.append([label, size, ours, theirs, theirs / ours, whole, in_r])
    headers = ["method", "dimensions", "pylm overhead", "SciPy overhead", "SciPy / pylm"]
    print("Microseconds for each call of fn or gr.\n")
    print(tabulate(rows, [*headers, "pylm with fn", "R with fn"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
