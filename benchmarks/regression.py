"""The headline table: a frame and a formula in, the table of coefficients out.

    python benchmarks/regression.py [JOB ...]

Peers that are not installed are skipped. Each Python peer runs in a process of its own, so that
no other library's threads are about. A peer is not run on a job whose dense design, which it
would build, is over 1 GB.
"""

import io
import math
import subprocess
import sys
import tracemalloc
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
import pandas as pd
from timing import best_seconds, milliseconds, print_table, r_seconds, ratio

LARGEST_DENSE_DESIGN = 1e9


class Job(NamedTuple):
    rows: int
    numeric: int
    goal: float
    levels: tuple[int, ...] = ()
    interaction: bool = False
    logit: bool = False

    @property
    def predictors(self):
        return [f"x{j}" for j in range(self.numeric)]

    @property
    def factors(self):
        return list("gh"[: len(self.levels)])

    @property
    def design_bytes(self):
        dummies = sum(count - 1 for count in self.levels + self.levels[: self.interaction])
        return 8 * self.rows * (1 + self.numeric + dummies)

    def formula(self, absorb=False):
        """With `absorb`, the factors are fixed effects, whose coefficients are not reported."""
        numbers = " + ".join(self.predictors + ["x0:g"] * self.interaction)
        if not self.levels:
            return f"y ~ {numbers}"
        return f"y ~ {numbers} {'|' if absorb else '+'} {' + '.join(self.factors)}"

    def data(self):
        random = np.random.default_rng(1)
        columns = {name: random.normal(size=self.rows) for name in self.predictors}
        signal = 0.3 + sum(random.normal(0, 0.4) * column for column in columns.values())
        for name, count in zip(self.factors, self.levels, strict=True):
            codes = random.integers(count, size=self.rows)
            columns[name] = pd.Categorical.from_codes(codes, [f"L{k:04}" for k in range(count)])
            signal = signal + random.normal(size=count)[codes]
        noise = random.logistic(size=self.rows)
        return pd.DataFrame(
            {"y": 1.0 * (signal > noise) if self.logit else signal + noise} | columns
        )


JOBS = {
    "32 x 2": Job(32, 2, goal=2),
    "10,000 x 8 + 5 levels": Job(10_000, 8, goal=2.5, levels=(5,)),
    "1,000,000 x 20": Job(10**6, 20, goal=10),
    "50,000 x 500": Job(50_000, 500, goal=2.5),
    "1,000,000 x 5 + 30 + 20 levels + x:g": Job(10**6, 5, 12, (30, 20), interaction=True),
    "1,000,000 x 5 + 1,000 + 50 levels": Job(10**6, 5, goal=3, levels=(1000, 50)),
    "logit 1,000,000 x 10": Job(10**6, 10, goal=5, logit=True),
}


def absorbs(job):
    return job.design_bytes > LARGEST_DENSE_DESIGN


def run_pylm(job, data):
    from pylm import binomial, glm, lm, summary

    formula = job.formula()
    if job.logit:
        return lambda: summary(glm(formula, binomial, data)).coefficients
    return lambda: summary(lm(formula, data)).coefficients


def run_statsmodels(job, data):
    import statsmodels.formula.api as smf

    def run():
        formula = job.formula()
        fit = smf.logit(formula, data).fit(disp=0) if job.logit else smf.ols(formula, data).fit()
        return fit.params, fit.bse, fit.tvalues, fit.pvalues

    return None if absorbs(job) else run


def run_pyfixest(job, data):
    import pyfixest

    if job.logit:
        return lambda: pyfixest.feglm(job.formula(), data, family="logit", vcov="iid").tidy()
    return lambda: pyfixest.feols(job.formula(absorbs(job)), data, vcov="iid").tidy()


def run_hea(job, data):
    import polars
    from hea.family import Binomial
    from hea.models import glm, lm

    frame = polars.from_pandas(data)
    if job.logit:
        return lambda: glm(job.formula(), frame, family=Binomial()).summary()
    return None if absorbs(job) else lambda: lm(job.formula(), frame).summary()


def run_polars_ols(job, data):
    """It takes columns and no formula, so it runs only where there is nothing to encode."""
    import polars
    import polars_ols  # noqa: F401  (adds the least_squares namespace)

    frame = polars.from_pandas(data)
    model = polars.col("y").least_squares.ols(
        *job.predictors, add_intercept=True, mode="statistics"
    )
    return None if job.levels or job.logit else lambda: frame.select(model)


PYTHON_PEERS = {
    "statsmodels": run_statsmodels,
    "pyfixest": run_pyfixest,
    "hea": run_hea,
    "polars-ols": run_polars_ols,
}


def r_peers(job):
    fixest = "feglm({}, d, binomial)" if job.logit else "feols({}, d, vcov = 'iid')"
    peers = {"fixest": f"fixest::coeftable(fixest::{fixest.format(job.formula(absorbs(job)))})"}
    if not absorbs(job):
        base, fast = ("glm", "speedglm") if job.logit else ("lm", "speedlm")
        arguments = f"{job.formula()}, data = d{', family = binomial()' * job.logit}"
        peers["R"] = f"summary({base}({arguments}))$coefficients"
        peers["speedglm"] = f"summary(speedglm::{fast}({arguments}))$coefficients"
    return peers


def seconds(prepare, job):
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(20_000)  # Some peers take a few stack frames for each term.
    try:
        run = prepare(job, job.data())
    except ImportError:
        return math.nan
    with redirect_stdout(io.StringIO()):  # Some peers print their summaries.
        return math.nan if run is None else best_seconds(run)


def peak_megabytes(job):
    run = run_pylm(job, job.data())
    tracemalloc.start()
    run()
    return tracemalloc.get_traced_memory()[1] / 1e6


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def start_up():
    """A new process imports the library, fits 32 rows and prints the summary."""
    data = "import pandas; d = pandas.DataFrame({'x': range(32), 'y': [k % 5 for k in range(32)]})"
    scripts = {
        "pylm": "from pylm import *; print(summary(lm('y ~ x', d)))",
        "statsmodels": "from statsmodels.formula.api import ols;"
        " print(ols('y ~ x', d).fit().summary())",
    }
    times = {}
    for name, script in scripts.items():
        command = [sys.executable, "-c", f"{data}; {script}"]
        if not subprocess.run(command, capture_output=True).returncode:
            times[name] = best_seconds(lambda c=command: subprocess.run(c, capture_output=True))
    return times


def main(wanted):
    peers = ["R", "fixest", "speedglm", *PYTHON_PEERS]
    speeds, sizes = [], []

    def add_row(name, times, goal, is_small=False):
        ours = times.pop("pylm")
        # polars-ols reads no formula, so on a few rows it does not do the same job.
        rivals = [time for peer, time in times.items() if peer != "polars-ols" or not is_small]
        fastest = min((time for time in rivals if not math.isnan(time)), default=math.nan)
        cells = [milliseconds(times.get(peer, math.nan)) for peer in peers]
        speeds.append([name, milliseconds(ours), *cells, ratio(fastest, ours), f"{goal}x"])

    for name, job in JOBS.items():
        if wanted and not any(word in name for word in wanted):
            continue
        runners = {"pylm": run_pylm} | PYTHON_PEERS
        times = {peer: alone(seconds, prepare, job) for peer, prepare in runners.items()}
        in_r = r_peers(job)
        # Threads only slow fixest down on a few rows. Zero means all of them.
        setup = f"try(fixest::setFixest_nthreads({int(job.rows < 1000)}))"
        times |= zip(in_r, r_seconds(in_r.values(), setup, d=job.data()), strict=True)
        if job.rows == 10**6:
            tenfold = alone(seconds, run_pylm, job._replace(rows=10 * job.rows)) / times["pylm"]
            peak = alone(peak_megabytes, job)
            sizes.append([name, f"{job.design_bytes / 1e6:,.0f}", f"{peak:.0f}", f"{tenfold:.1f}x"])
        add_row(name, times, job.goal, is_small=job.rows < 1000)
    if not wanted or "start" in wanted:
        add_row("start: import, fit, print", start_up(), 1.5)
    print_table(speeds, ["job (ms)", "pylm", *peers, "fastest peer / pylm", "goal"])
    print_table(sizes, ["job", "dense design (MB)", "peak extra (MB)", "time at 10x the rows"])


if __name__ == "__main__":
    main(sys.argv[1:])
