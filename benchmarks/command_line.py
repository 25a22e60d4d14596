"""Time ``pylm lm`` beside Rscript's ``summary(lm(..., read.csv(...)))``, each from a cold process.

python benchmarks/command_line.py [ROWS ...]
"""

import math
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import RSCRIPT, best_seconds, milliseconds, print_table, ratio

from pylm import read_csv

FORMULA = "y ~ x1 + x2 + x3 + x4 + x5 + group"
SIZES = (100, 100_000, 1_000_000)


def write_file(path, rows):
    """Ten numeric columns and one of text, of which the formula uses seven."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(rows, 9)).round(6)).add_prefix("x")
    frame["group"] = rng.choice(["north", "south", "east", "west"], rows)
    frame["y"] = frame["x1"] + rng.normal(size=rows)
    frame.to_csv(path, index=False)


def process_seconds(folder, *command):
    """Python gets a bytecode cache, as it has once installed, even where that is turned off."""
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
    return best_seconds(partial(subprocess.run, command, check=True, capture_output=True, env=env))


def main(sizes):
    commands, readers = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "d.csv")
        script = f"summary(lm({FORMULA}, read.csv('{path.as_posix()}')))"
        for rows in sizes:
            write_file(path, rows)
            ours = process_seconds(folder, sys.executable, "-m", "pylm", "lm", FORMULA, path)
            theirs = process_seconds(folder, RSCRIPT, "-e", script) if RSCRIPT else math.nan
            commands.append(compared(rows, ours, theirs))
            times = (best_seconds(partial(read, path)) for read in (read_csv, pd.read_csv))
            readers.append(compared(rows, *times))
    print_table(commands, ["rows", "pylm lm (ms)", "Rscript (ms)", "Rscript / pylm"])
    print_table(readers, ["rows", "read_csv (ms)", "pandas (ms)", "pandas / pylm"])


def compared(rows, ours, theirs):
    return [f"{rows:,}", milliseconds(ours), milliseconds(theirs), ratio(theirs, ours)]


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or SIZES)
