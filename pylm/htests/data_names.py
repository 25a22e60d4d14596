"""The "data:" line of a test: the user's arguments, as an R user would have written them."""

import re
from functools import lru_cache

import pandas as pd

from pylm.errors import PylmError, user_frame
from pylm.syntax.calls import argument_texts, written_arguments
from pylm.syntax.deparse import deparse
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.tree import Expr, Name, Verbatim

_INDEXED_COLUMN = re.compile(r"""(?<=[\w\])])\[["']([A-Za-z][\w.]*)["']\]""")
_DOTTED_COLUMN = re.compile(r"\w+\.[A-Za-z]\w*")


def written(function: str, **values: object) -> list[str]:
    """These arguments of the user's call of `function`."""
    spelled = written_arguments(function, values, user_frame()[0])
    return [_r_text(spelled[name], value) for name, value in values.items()]


def list_name(function: str, x: object) -> str:
    """The argument `x`, which is a list of samples or of fits."""
    (name,) = written(function, x=x)
    return f"list({name[1:-1]})" if name[0] + name[-1] == "[]" else name


def written_name(subject: object, otherwise: str) -> str:
    """The first argument of the user's call, as they wrote it."""
    if isinstance(subject, str | Formula):
        return repr(Formula(parse(formula_text(subject))))
    return argument_texts(user_frame()[0], 1, [subject])[0] or otherwise


def _r_text(expr: Expr, value: object) -> str:
    if not isinstance(expr, Verbatim):
        return expr.name if isinstance(expr, Name) else deparse(expr)
    if isinstance(value, pd.Series) and _DOTTED_COLUMN.fullmatch(expr.text):
        return expr.text.replace(".", "$")
    return _translated(expr.text)


@lru_cache(maxsize=256)
def _translated(python: str) -> str:
    """``d["y"][d["g"]==1]`` as ``d$y[d$g == 1]``. What cannot be read as R stays as it is."""
    try:
        # Python's x<-1 is a comparison.
        return deparse(parse(_INDEXED_COLUMN.sub(r"$\1", python).replace("<-", "< -")))
    except PylmError:
        return python
