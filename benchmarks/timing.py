"""Time a job in Python and in R by the same rule: the best of several runs, after one to warm up.

R is used when `RSCRIPT` names its Rscript, or one is on the PATH.
"""

import math
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

RUNS = 3
# A quick job is repeated until a run lasts this long, and gets more runs.
SHORTEST_RUN, QUICK_RUNS = 0.1, 7
# A slow job is run twice, since its first run may load or compile code, and a longer one once.
SLOW_RUN, LONG_RUN = 4, 12
RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")

R_TIMER = f"""
best_seconds <- function(job) {{
  run <- function(calls) {{
    start <- Sys.time()
    for (i in seq_len(calls)) job()
    as.numeric(Sys.time() - start, units = "secs") / calls
  }}
  first <- run(1)
  if (first > {LONG_RUN}) return(first)
  if (first > {SLOW_RUN}) return(min(first, run(1)))
  if (first < 1) first <- run(1)
  calls <- ceiling({SHORTEST_RUN} / first)
  min(replicate(if (first < 0.5) {QUICK_RUNS} else {RUNS}, run(calls)))
}}
"""


def seconds(job, calls=1):
    """The mean time of `calls` calls in a row."""
    start = time.perf_counter()
    for _ in range(calls):
        job()
    return (time.perf_counter() - start) / calls


def best_seconds(job):
    if (first := seconds(job)) > LONG_RUN:
        return first
    if first > SLOW_RUN:
        return min(first, seconds(job))
    if first < 1:
        first = seconds(job)
    calls = math.ceil(SHORTEST_RUN / first)
    return min(seconds(job, calls) for _ in range(QUICK_RUNS if first < 0.5 else RUNS))


def first_use_timer(*fits):
    """Like `best_seconds`, but each call finds `fits` as they are now.

    A fit keeps its residuals and its inverse once a verb has found them, which would make them
    free in every call but the first.
    """
    parts = [part for fit in fits for each in fit.members for part in (each, each.triangle)]
    states = [(vars(part), dict(vars(part))) for part in parts]

    def as_first(job):
        for state, original in states:
            state.clear()
            state.update(original)
        job()

    return lambda job: best_seconds(lambda: as_first(job))


def r_seconds(jobs, setup="", **frames):
    """The time of each R expression, as `r_numbers` gives it."""
    timed = [f"best_seconds(function() {{{job}}})" for job in jobs]
    return r_numbers(timed, setup, **frames)


def r_numbers(expressions, setup="", **frames):
    """The value of each R expression; NaN where it fails, as without its package, or R is absent.

    `frames` are pandas frames, which R gets under the same names before `setup` runs.
    """
    if not RSCRIPT:
        return [math.nan] * len(expressions)
    with tempfile.TemporaryDirectory() as folder:
        answers = Path(folder, "answers")
        lines = [R_TIMER, *(_send(name, frame, folder) for name, frame in frames.items()), setup]
        lines += [
            f"cat(tryCatch({expression}, error = function(e) NaN), '',"
            f" file = '{answers.as_posix()}', append = TRUE)"
            for expression in expressions
        ]
        script = Path(folder, "jobs.R")
        script.write_text("\n".join(["options(warn = -1)", *lines]))
        subprocess.run([RSCRIPT, script], check=True, capture_output=True)
        return list(map(float, answers.read_text().split()))


def _send(name, frame, folder):
    """R code that reads `frame` back from a file of doubles."""
    path = Path(folder, name)
    columns = []
    with path.open("wb") as file:
        for label, column in frame.items():
            read = f"readBin(file, 'double', {len(frame)})"
            if not pd.api.types.is_numeric_dtype(column):
                factor = pd.Categorical(column)
                levels = f"c({', '.join(repr(str(level)) for level in factor.categories)})"
                read = f"{levels}[{read}]"
                if isinstance(column.dtype, pd.CategoricalDtype):
                    read = f"factor({read}, {levels})"
                column = np.where(factor.codes < 0, np.nan, factor.codes + 1.0)
            elif pd.api.types.is_integer_dtype(column):
                read = f"as.integer({read})"
            np.asarray(column, dtype=float).tofile(file)
            columns.append(f"`{label}` = {read}")
    listed = ",\n".join(columns)
    return f"file <- file('{path.as_posix()}', 'rb')\n{name} <- data.frame({listed})\nclose(file)"


def milliseconds(taken):
    if math.isnan(taken):
        return "-"
    return f"{1000 * taken:,.0f}" if taken >= 0.1 else f"{1000 * taken:.3g}"


def ratio(theirs, ours):
    return "-" if math.isnan(theirs) else f"{theirs / ours:,.{1 if theirs > ours else 2}f}x"


def print_table(rows, headers):
    rows = [[str(cell).replace("|", "\\|") for cell in row] for row in rows]
    print(tabulate(rows, headers, tablefmt="github", disable_numparse=True), end="\n\n", flush=True)
