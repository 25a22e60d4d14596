"""R's formula modelling in Python: R's answers and R's text.

>>> from pylm import *
>>> from pylm.datasets import cars
>>> rprint(coef(lm("dist ~ speed", data=cars)))
(Intercept)       speed
 -17.579095    3.932409
"""

import importlib as _importlib
import typing as _typing

from pylm.tracebacks import short_tracebacks as _short_tracebacks

if _typing.TYPE_CHECKING:
    from pylm import datasets as datasets
    from pylm.api import *  # noqa: F403
else:
    # The names load on first use, so that ``pylm --help`` need not wait for pandas.

    @_short_tracebacks
    def __getattr__(name: str) -> object:
        if name == "datasets":
            return _importlib.import_module("pylm.datasets")
        if name == "_restore_fit":
            return _importlib.import_module("pylm.fits.storage")._restore_fit
        public = _importlib.import_module("pylm.api")._PUBLIC
        globals().update(public, __all__=list(public))
        if name not in globals():
            raise _importlib.import_module("pylm.api._missing").missing_name(name, public)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "datasets"]
