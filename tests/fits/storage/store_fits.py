"""Store fits in the current format: ``python -m tests.fits.storage.store_fits``.

A file that is there already stays as it is, for it shows what some release wrote. Those of
format 1 were written by release 0.1.0.
"""

import pickle
from pathlib import Path

from pylm.fits.storage import FORMAT
from tests.cases import run_script
from tests.models.samples import FITS


def folder(version):
    return Path(__file__).parent / f"format_{version}"


def reopened(fit):
    return pickle.loads(pickle.dumps(fit))


def fresh(name):
    """The fit, and the frame that it was fitted to."""
    data_set, before, fit = FITS[name]
    variables = run_script(f"data = {data_set}\n{before}fit = {fit}")[0]
    return variables["fit"], variables["data"]


if __name__ == "__main__":
    for name in FITS:
        if not (path := folder(FORMAT) / f"{name}.pickle").exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(pickle.dumps(fresh(name)[0], protocol=5))
