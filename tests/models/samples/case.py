"""What the modules of samples share."""

import inspect
from typing import NamedTuple

import pylm

# What a stored fit runs first, to have its data as a Dask frame.
IN_PARTS = "import dask.dataframe as dd\nparts = dd.from_pandas(data, npartitions=3)\n"


class Case(NamedTuple):
    """A model of y, which uses x but not z. `options` go to every fit, and `weighted` to some.

    `weighted` makes a weight of two mean two such rows. `intervals` is the kind that `confint`
    gives: "wald", "profile", or None for a model that has no covariance. The response may be a
    function of y, such as a count or a class. Under `counts_cases`, the unit of the weights sets
    the standard errors. `accepts` names the entries of ``BAD_INPUT`` that it does not refuse.
    """

    function: str
    formula: str = "y ~ poly(x, 2) + g"
    options: dict = {}  # noqa: RUF012 (nothing changes it)
    weighted: dict = {}  # noqa: RUF012
    intervals: str | None = "wald"
    counts_cases: bool = False
    accepts: tuple = ()

    def fit(self, data, formula=None, **options):
        function = getattr(pylm, self.function)
        return function(formula or self.formula, data=data, **self.options | options)

    @property
    def response(self):
        return self.formula.partition(" ~")[0]

    @property
    def takes_weights(self):
        return "weights" in inspect.signature(getattr(pylm, self.function)).parameters
