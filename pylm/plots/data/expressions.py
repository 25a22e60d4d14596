"""The value of a quoted expression that is drawn once, and so is never replayed on new rows.

Unlike a formula's, its calls of Python functions may take lists and give any result, as in
``predict(fit, data.frame(x = x), se.fit = TRUE)$fit``.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pylm.errors import FormulaError
from pylm.rlang.environment import Environment
from pylm.rlang.evaluator import evaluate
from pylm.rlang.public.data_frames import data_frame
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.scopes import Scope
from pylm.syntax.deparse import deparse
from pylm.syntax.tree import Call, Expr, Name, map_children


def value_at(expr: Expr, variables: Mapping[str, object], caller: Scope) -> Any:
    """Evaluate `expr`, in which `variables` come before the caller's."""
    return _Evaluation(variables, caller).value(expr)


class _Evaluation:
    """Each call of a Python function is made first, and its result becomes a variable."""

    def __init__(self, variables: Mapping[str, object], caller: Scope) -> None:
        self._known, self._caller = dict(variables), caller

    def value(self, expr: Expr) -> Any:
        expr = self._without_calls(expr)
        if isinstance(expr, Name) and expr.name in self._known:
            return self._known[expr.name]
        environment = self._environment()
        if isinstance(expr, Name) and (thing := environment.python_object(expr.name)) is not None:
            return thing
        return to_python(evaluate(expr, environment).value)

    def _environment(self) -> Environment:
        return Environment(None, self._caller, self._known)

    def _without_calls(self, expr: Expr) -> Expr:
        if not isinstance(expr, Call) or not (function := self._function(expr)):
            return map_children(expr, self._without_calls)
        unnamed, named = [], {}
        for each in expr.arguments:
            if each.value is None:
                raise FormulaError(f"in {deparse(expr)}: an argument is empty")
            # As in R, data.frame(x) names its column x. The dots in columns' names stay.
            is_list = function in (dict, data_frame)
            name = (each.name or deparse(each.value)) if is_list else each.name
            if name:
                named[name if is_list else name.replace(".", "_")] = self._argument(each.value)
            else:
                unnamed.append(self._argument(each.value))
        self._known[deparse(expr)] = function(*unnamed, **named)
        return Name(deparse(expr))

    def _function(self, call: Call) -> Any:
        """The Python function that `call` names, or None for one of R's."""
        if call.function in ("list", "data.frame"):
            return dict if call.function == "list" else data_frame
        return None if call.package else self._environment().function(call.function)

    def _argument(self, expr: Expr) -> object:
        """A value as Python would write it: a scalar as a scalar, a whole number as an int."""
        value = self.value(expr)
        if getattr(value, "shape", None) != (1,) or isinstance(value, pd.Categorical):
            return value
        (one,) = pd.Series(value).tolist()
        return int(one) if isinstance(one, float) and one.is_integer() and abs(one) < 2**53 else one
