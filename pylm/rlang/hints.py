"""What to tell the user when a name in a formula is not found.

A hint never offers a name that would give another model than the one that was meant.
"""

import pandas as pd

from pylm.errors import did_you_mean
from pylm.habits import left_to
from pylm.rlang.python_data.arrays import is_data
from pylm.rlang.python_data.tables import Table, is_table
from pylm.rlang.registry import FUNCTIONS
from pylm.rlang.scopes import Scope, is_own_code
from pylm.syntax.terms import variable_names
from pylm.syntax.tree import Expr

# How R writes Python's constants, and patsy's contrasts.
_CONSTANTS = {"True": "TRUE", "False": "FALSE", "None": "NULL", "nan": "NA", "inf": "Inf"}
_CONTRASTS = {"Diff": "sdif"} | {
    name: name.lower() for name in ("Treatment", "Sum", "Helmert", "Poly")
}
_SHIFT = "the shifted variable a column, with .shift()"
# Functions of patsy's and of other packages, each with what to do instead.
_INSTEAD = {
    "lag": "R's lag() moves a time series' dates but not its values, so in a formula it does"
    f" nothing. Make {_SHIFT}",
    **dict.fromkeys(("lead", "L"), f"make {_SHIFT}"),
    "Q": "put a name with spaces or symbols in backticks, as in `my name`",
    "Treatment": 'to choose the baseline, write relevel(g, "level")',
    "center": "write scale(x, scale = FALSE)",
    "standardize": "R has scale(x), whose standard deviation has the divisor n - 1",
    "logit": "R calls it qlogis",
    "ln": "R calls it log",
}
# NumPy's functions that R has under another name.
_FROM_NUMPY = {"maximum": "pmax", "minimum": "pmin", "where": "ifelse", "ceil": "ceiling"}
# Among the summaries, only these mean the same in both: NumPy's var divides by n.
_SAME_SUMMARIES = ("mean", "median", "min", "max", "sum")
_SHORT_NAME = 4


def variable_hint(name: str, table: Table | None, caller: Scope, response: Expr | None) -> str:
    """A clause for the error that a variable is not found, or nothing."""
    if name in _CONSTANTS:
        return f"; in a formula, write {_CONSTANTS[name]}"
    if table is not None and table.is_excerpt:
        return "; a stored fit keeps only the columns that it used, so pass data= again"
    # The response, or a variable that the formula spells correctly elsewhere, is another one.
    taken = caller.names_beside(name).union(variable_names(response) if response else ())
    columns = () if table is None else table.names
    own = [key for key, thing in caller.items() if is_data(thing) and not is_table(thing)]
    for known in (columns, own):
        if hint := did_you_mean(name, (each for each in known if each not in taken)):
            return hint
    if name in _CONTRASTS:
        return f"; for patsy's contrasts of that name, write C(g, {_CONTRASTS[name]})"
    for key, thing in caller.items() if table is None else ():
        if isinstance(thing, pd.DataFrame) and name in thing.columns:
            return f"; did you mean to pass data={key}?"
    return ""


def new_column_hint(name: str, table: Table) -> str:
    """A clause for the error that new data lack a variable, or nothing."""
    if "$" in name or "[" in name:
        return "; to predict, name the columns alone in the formula and fit with data="
    if (keyword := name.replace(".", "_")) in table:
        return f"; it has '{keyword}', and a dict gives a name with a dot: {{\"{name}\": ...}}"
    # What the data have is what the user typed, so it is not offered as a correction.
    near = did_you_mean(name, table.names)
    return near.replace("did you mean", "it has", 1).removesuffix("?")


def function_hint(name: str, caller: Scope | None = None) -> str:
    """A clause for the error that a function is not found, or nothing."""
    if name in _INSTEAD:
        return f"; {_INSTEAD[name]}"
    if (hint := left_to(name)) or caller is None:
        return hint
    module, _, attribute = name.rpartition(".")
    if module in ("np", "numpy", "math"):
        return _numpy_hint(attribute)
    known = [key for key in FUNCTIONS if key[0].isalpha() and " " not in key]
    if len(name) <= _SHORT_NAME:
        # Here one letter makes another function: coth is not cosh, nor is fixest's i() R's I().
        known = [key for key in known if len(key) > 2 and sorted(key) == sorted(name.lower())]
    own = {key for key, thing in caller.items() if is_own_code(thing, caller.caller)}
    return did_you_mean(name, known) or did_you_mean(name, own - {name})


def _numpy_hint(name: str) -> str:
    if name in ("power", "pow", "square"):
        return "; write a power as I(x^2)"
    name = _FROM_NUMPY.get(name, name)
    is_same = name in _SAME_SUMMARIES or (name in FUNCTIONS and FUNCTIONS[name].kind == "rowwise")
    return f"; did you mean '{name}'?" if is_same else "; a formula calls R's functions"
