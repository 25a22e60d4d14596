"""Time `optim` outside the objective, beside SciPy and R: ``python benchmarks/optim.py``.

Each optimiser minimises the chained Rosenbrock function. Its overhead is its whole time, less the
time of calling the same functions at the same points in a plain loop, over the number of those
calls.
"""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from timing import milliseconds, print_table, r_numbers, ratio, seconds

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

ROUNDS = 15

R_SETUP = """
rosenbrock <- function(x) {
  head <- x[-length(x)]
  sum(100 * (x[-1] - head^2)^2 + (1 - head)^2)
}
slope <- function(x) {
  head <- x[-length(x)]
  gap <- x[-1] - head^2
  c(-400 * head * gap - 2 * (1 - head), 0) + c(0, 200 * gap)
}
seconds_per_call <- function(method, size, analytic) {
  start <- rep(c(-1.2, 1), length.out = size)
  run <- function(fn, gr) optim(start, fn, if (analytic) gr, method = method)
  calls <- 0
  counted <- function(f) function(x) { calls <<- calls + 1; f(x) }
  run(counted(rosenbrock), counted(slope))
  best_seconds(function() run(rosenbrock, slope)) / calls
}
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


def seconds_per_call(runs, gr):
    """The overhead and the whole time of each run. They take turns, to share any drift."""
    calls = [calls_made(run, gr) for run in runs]
    rounds = [
        [
            [
                seconds(job) / len(made)
                for job in (partial(run, rosenbrock, gr), partial(replay, made))
            ]
            for run, made in zip(runs, calls, strict=True)
        ]
        for _ in range(ROUNDS)
    ]
    return [(whole - inside, whole) for whole, inside in np.min(rounds, axis=0)]


def microseconds(taken):
    return milliseconds(1000 * taken)


def main():
    rows = []
    timed = [f"seconds_per_call('{method}', {size}, {gr:d})" for method, size, gr in JOBS]
    for (method, size, analytic), in_r in zip(JOBS, r_numbers(timed, R_SETUP), strict=True):
        start = np.resize([-1.2, 1.0], size)
        runs = [partial(run, start, method) for run in (run_pylm, run_scipy)]
        (ours, whole), (theirs, _) = seconds_per_call(runs, slope if analytic else None)
        overheads = microseconds(ours), microseconds(theirs), ratio(theirs, ours)
        label = method + (" with gr" if analytic else "")
        rows.append([label, size, *overheads, microseconds(whole), microseconds(in_r)])
    headers = ["method", "dimensions", "pylm overhead", "SciPy overhead", "SciPy / pylm"]
    print("Microseconds for each call of fn or gr.\n")
    print_table(rows, [*headers, "pylm with fn", "R with fn"])


if __name__ == "__main__":
    main()
