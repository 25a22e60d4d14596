"""Collects the case files under tests/, and gives docstring examples a user's names."""

import os
import sys
import tomllib
from importlib import import_module

import pytest

pytest.register_assert_rewrite("tests.cases")
os.environ["MPLBACKEND"] = "agg"
# Tests run in several processes, whose BLAS threads would fight for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pylm import datasets  # noqa: E402
from pylm.api._names import homes  # noqa: E402
from pylm.plots.base.devices import DEVICES, Device  # noqa: E402
from tests.cases import check, user_scope  # noqa: E402

# Some tests go through every model, and a model is known only once its code has loaded.
for module in homes().values():
    import_module(module)


class CaseFile(pytest.File):
    def collect(self):
        for case in tomllib.loads(self.path.read_text("utf-8"))["case"]:
            yield Case.from_parent(self, name=case["id"], case=case)


class Case(pytest.Item):
    def __init__(self, *, case, **arguments):
        super().__init__(**arguments)
        self.case = case

    def runtest(self):
        check(self.case)

    def repr_failure(self, excinfo):
        return f"{self.case['py']}\n{excinfo.getrepr(style='short', tbfilter=False)}"

    def reportinfo(self):
        return self.path, None, self.name


def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".toml" and file_path.name != "pyproject.toml":
        return CaseFile.from_parent(parent, path=file_path)
    return None


def pytest_runtest_teardown():
    """No picture and no setting of `par` passes from one test, case or doctest to the next."""
    DEVICES[:] = [Device()]
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def dask_on_one_thread():
    with import_module("dask").config.set(scheduler="synchronous"):
        yield


@pytest.fixture(autouse=True, scope="session")
def _names_for_docstring_examples(doctest_namespace):
    doctest_namespace.update(user_scope(" ".join(datasets.__all__)))
