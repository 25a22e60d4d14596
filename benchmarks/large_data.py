"""`lm` on Parquet files through Dask, beside Dask reading and summing the same ten columns.

    python benchmarks/large_data.py [ROWS] [--workers N]

It runs at ROWS (50,000,000, which take 4 GB in a temporary folder) and at a tenth of that, on
Dask's threads or on a local cluster of N processes. Each job runs in a process of its own. Its
memory is the peak resident size of that process and its workers together, imports included.
"""

import argparse
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import nullcontext, suppress
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from timing import best_seconds, print_table

from pylm import lm, summary

PREDICTORS = 9
ROWS_A_FILE = 500_000
JOBS = {
    "read and sum": lambda data: data.sum().compute(),
    "lm": lambda data: lm("y ~ .", data),
    "lm and its printed summary": lambda data: str(summary(lm("y ~ .", data))),
}


def write_files(folder, rows):
    random = np.random.default_rng(1)
    for number, start in enumerate(range(0, rows, ROWS_A_FILE)):
        x = random.standard_normal((PREDICTORS, min(ROWS_A_FILE, rows - start)))
        y = 1 + np.linspace(-1, 1, PREDICTORS) @ x + random.standard_normal(x.shape[1])
        columns = {"y": y, **{f"x{k}": column for k, column in enumerate(x, 1)}}
        pd.DataFrame(columns).to_parquet(Path(folder, f"part.{number:05}.parquet"))


def cluster(workers):
    from distributed import Client

    return Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def seconds(job, folder, workers):
    with cluster(workers) if workers else nullcontext():
        return best_seconds(lambda: JOBS[job](dd.read_parquet(folder)))


def resident_bytes():
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def measure(job, folder, workers):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        running, peak = pool.submit(seconds, job, folder, workers), 0
        while not wait([running], timeout=0.05).done:
            peak = max(peak, resident_bytes())
        return running.result(), peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="?", type=int, default=50_000_000)
    parser.add_argument("--workers", type=int, default=0, help="processes; the default is threads")
    asked = parser.parse_args()
    table = []
    for rows in (asked.rows // 10, asked.rows):
        with tempfile.TemporaryDirectory() as folder:
            write_files(folder, rows)
            found = {job: measure(job, folder, asked.workers) for job in JOBS}
        reading = found["read and sum"][0]
        table += [
            [f"{rows:,}", job, f"{time:.2f}", f"{time / reading:.2f}x", f"{peak / 1e6:,.0f}"]
            for job, (time, peak) in found.items()
        ]
    print_table(table, ["rows", "job", "seconds", "of read and sum", "peak MB"])


if __name__ == "__main__":
    main()
