"""What ``from pylm import *`` gives, and what it loads."""

import builtins
import doctest
import inspect
import pickle
import pkgutil
import pydoc
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

import pylm
from pylm import api, datasets

ROOT = Path(__file__).parents[1]
PROMISED = """
    lm aov glm nls rq theil_sen knn update step
    gaussian binomial poisson Gamma inverse_gaussian quasibinomial quasipoisson
    formula reformulate terms model_frame model_matrix contrasts contr_treatment contr_sum
    contr_helmert contr_poly contr_SAS na_omit na_exclude na_fail
    summary coef fitted residuals resid predict confint vcov sigma nobs deviance df_residual
    logLik AIC BIC extractAIC
    anova Anova drop1 add1 TukeyHSD coeftest vcovHC vcovCL
    hatvalues cooks_distance rstandard rstudent dffits dfbeta dfbetas covratio
    influence_measures vif bptest dwtest shapiro_test
    tidy glance augment model_table
    plot abline lines points qqnorm qqline termplot
    optim optimHess optimize
    set_seed runif rnorm rbinom rpois rexp sample
    c seq rep data_frame factor levels relevel cut mean median var sd cor quantile
    dnorm pnorm qnorm dt pt qt df pf qf dchisq pchisq qchisq dlogis plogis qlogis
    rprint options read_csv PylmError PylmWarning
"""


@pytest.fixture(scope="module")
def starred():
    names = {}
    exec("from pylm import *", names)
    del names["__builtins__"]
    return names


def test_every_promised_name_is_there(starred):
    assert set(PROMISED.split()) - starred.keys() == set()


def test_no_name_shadows_a_builtin_or_is_a_data_set(starred):
    assert starred.keys() & {*dir(builtins), *datasets.__all__} == set()


def test_every_name_has_an_example():
    examples_in = doctest.DocTestParser().get_examples
    bare = [name for name in pylm.__all__ if not examples_in(getattr(pylm, name).__doc__ or "")]
    assert bare == []


def modules_after(script):
    command = [sys.executable, "-c", f"{script}; import sys; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


def test_heavy_libraries_wait_for_their_first_use():
    loaded = modules_after("import pylm; [getattr(pylm, name).__doc__ for name in pylm.__all__]")
    assert "pylm.models.ivreg.model" in loaded
    assert {"matplotlib", "dask", "tabulate", "scipy.stats", "scipy.sparse"}.isdisjoint(loaded)


def test_a_script_loads_only_the_models_that_it_calls():
    loaded = modules_after("from pylm import *; summary(lm('y ~ 1', {'y': [1, 2]}))")
    assert {name.split(".")[2] for name in loaded if "pylm.models." in name} == {"lm", "reports"}


def test_a_pickle_loads_its_own_model(tmp_path):
    fit = pylm.aov("cbind(mpg, hp) ~ wt", datasets.mtcars)
    (path := tmp_path / "fit").write_bytes(pickle.dumps(fit))
    assert type(fit).__module__ in modules_after(
        f"import pickle; pickle.load(open(r'{path}', 'rb'))"
    )


def test_type_checkers_see_the_same_names():
    topics = [each.name for each in pkgutil.iter_modules(api.__path__) if each.name[0] != "_"]
    listed = [name for topic in topics for name in import_module(f"pylm.api.{topic}").__all__]
    assert sorted(listed) == pylm.__all__
    assert all(f"pylm.api.{topic} import *" in inspect.getsource(api) for topic in topics)


def test_a_public_function_passes_for_a_plain_one():
    assert pickle.loads(pickle.dumps(pylm.lm)) is pylm.lm
    assert "formula" in inspect.signature(pylm.lm).parameters
    assert "Fit a linear model" in pydoc.render_doc(pylm.lm)


def test_every_folder_of_the_source_is_packaged():
    # Setuptools cannot discover the packages, since grammar/ installs under another name.
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    files = [file for kind in ("*.py", "*.csv", "*.json") for file in (ROOT / "pylm").rglob(kind)]
    folders = {".".join(file.parent.relative_to(ROOT).parts) for file in files}
    assert set(listed) == {*folders, "pylm_grammar"}
