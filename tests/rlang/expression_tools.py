"""A small frame with every kind of column, the same in R and in Python, and ways to evaluate."""

import warnings

import numpy as np
import pandas as pd

from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import as_numbers, as_text, as_vector, strings_of
from pylm.rlang.values.kinds import Factor, Matrix, Text, kind_of
from pylm.syntax.parser import parse

DATA_IN_R = """data.frame(
  x = c(-2.5, 0, 0.1, 1, 3.75, 12), y = c(0.3, NA, 2, -1, 7.5, 0.05),
  p = c(.5, .01, .9, .25, .7, .33),
  k = c(3, 1, 2, 2, 1, 3), id = 100000L * c(1L, 2L, 1L, 3L, 2L, 1L),
  b = c(TRUE, FALSE, NA, TRUE, FALSE, TRUE), s = c("b", "A", "a b", NA, "12.5", "b"),
  f = factor(c("u", "v", "u", "w", NA, "v"), c("w", "u", "v")),
  o = ordered(c("lo", "hi", "mid", "lo", "hi", "mid"), c("lo", "mid", "hi")),
  day = as.Date(c("2020-02-28", "2020-03-01", NA, "1969-12-31", "2021-07-04", "2020-03-01")),
  at = as.POSIXct("2020-03-01 10:30:00", tz = "UTC") + c(0, 7200, 90000, -3600, 48600, 36000))
"""
DATA = pd.DataFrame(
    {
        "x": [-2.5, 0, 0.1, 1, 3.75, 12],
        "y": [0.3, None, 2, -1, 7.5, 0.05],
        "p": [0.5, 0.01, 0.9, 0.25, 0.7, 0.33],
        "k": [3, 1, 2, 2, 1, 3],
        "id": [100000, 200000, 100000, 300000, 200000, 100000],
        "b": [True, False, None, True, False, True],
        "s": ["b", "A", "a b", None, "12.5", "b"],
        "f": pd.Categorical(["u", "v", "u", "w", None, "v"], ["w", "u", "v"]),
        "o": pd.Categorical(["lo", "hi", "mid"] * 2, ["lo", "mid", "hi"], True),
        "day": pd.to_datetime(
            ["2020-02-28", "2020-03-01", None, "1969-12-31", "2021-07-04", "2020-03-01"]
        ),
        "at": pd.Timestamp("2020-03-01 10:30")
        + pd.to_timedelta([0, 7200, 90000, -3600, 48600, 36000], unit="s"),
    }
)
SCOPE = {"d": DATA, "X": DATA[["x", "y", "p"]], "w": pd.Series({"v": 10.0, "u": 20.0, "w": 30.0})}


def run(expression, data=None, **scope):
    """The value and the plan of an expression."""
    table = None if data is None else as_table(data)
    return evaluate(parse(expression), Environment(table, scope))


def cells(value):
    """A value's elements as a list, with None for NA."""
    if isinstance(value, Text | Factor):
        return strings_of(as_text(value))
    return [None if np.isnan(cell) else cell for cell in as_numbers(as_vector(value)).tolist()]


def describe(expression):
    """What an expression gives on `DATA`, in the terms in which R's answers are recorded."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        value = run(expression, DATA, **SCOPE).value
    if isinstance(value, Matrix) and value.values.shape[1] == 1:
        value = as_vector(value)
    names = value.column_names if isinstance(value, Matrix) else getattr(value, "levels", None)
    return {
        "kind": kind_of(value),
        "cells": cells(value),
        "names": list(names or ()),
        "warns": bool(raised),
    }
