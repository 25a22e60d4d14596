"""Spoil one argument of each docstring example: ``python -m tests.fuzz [NAME ...]`` tries all ways.

A call may succeed or raise a `PylmError`. Anything else is a fault.
"""

import ast
import contextlib
import doctest
import inspect
import io
import re
import sys
import tempfile
import traceback
import warnings
from functools import cache
from keyword import iskeyword

import pylm
from pylm import PylmError, datasets
from tests.cases import user_scope

FUNCTIONS = [name for name in pylm.__all__ if inspect.isfunction(getattr(pylm, name))]
# Values of the wrong type, shape or size, and results that are meant for other verbs.
BAD_VALUES = """
    None True -1 0 2.5 np.nan np.inf 10**15 10**20 10**400 1j '' 'text' b'text' object() (lambda:0)
    [] [1,'a'] [None] ['a','b'] [0,-1,np.nan] [[1,2],[3]] {} {'a':None} {1:2} {1,2} iter([1,2])
    np.ones((2,2)) np.ones((2,2,2)) pd.DataFrame() pd.Series([]) iris iris.Species pd.NA
    pd.Timestamp(0) LINEAR LOGIT CURVE ORDINAL SUMMARY TEST
"""
RESULTS = """
LINEAR = lm("mpg ~ wt", mtcars)
LOGIT = glm("am ~ wt", binomial, mtcars)
CURVE = nls("mpg ~ a + b / wt", mtcars, start={"a": 1, "b": 10})
ORDINAL = polr("factor(gear) ~ wt", mtcars)
SUMMARY = summary(LINEAR)
TEST = t_test(mtcars.mpg)
"""


@cache
def _shared_scope():
    scope = user_scope(" ".join(datasets.__all__))
    exec(RESULTS, scope)
    return scope


@contextlib.contextmanager
def contained():
    """Keep what a call prints, writes and sets from reaching anything else."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        pylm.options(pylm.options()),
    ):
        yield


def spoilt_calls(name):
    """The variables of a function's examples, and the text of each spoilt call in them."""
    function, scope, calls = getattr(pylm, name), dict(_shared_scope()), []
    for example in doctest.DocTestParser().get_examples(function.__doc__):
        with contextlib.suppress(PylmError):
            exec(example.source, scope)
        nodes = ast.walk(ast.parse(example.source))
        calls += [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == name]
    calls = [call for call in calls if _runs(call, scope)][:2] or [_plain_call(function)]
    texts = [text for call in calls for text in _spoilt(call, function)]
    return scope, list(dict.fromkeys(texts))


def _runs(call, scope):
    # A call inside a function of the example needs that function's arguments.
    with contextlib.suppress(NameError, PylmError):
        eval(ast.unparse(call), scope)
        return True
    return False


def _plain_call(function):
    return ast.parse(f"{function.__name__}(LINEAR)", mode="eval").body


def _spoilt(call, function):
    unnamed = [ast.unparse(each) for each in call.args]
    named = {each.arg: ast.unparse(each) for each in call.keywords}
    for value in BAD_VALUES.split():
        for place in range(len(unnamed)):
            arguments = [*unnamed[:place], value, *unnamed[place + 1 :], *named.values()]
            yield f"{function.__name__}({', '.join(arguments)})"
        for keyword in _keywords(function, len(unnamed)):
            arguments = [*unnamed, *(named | {keyword: f"{keyword}={value}"}).values()]
            yield f"{function.__name__}({', '.join(arguments)})"


def _keywords(function, taken):
    parameters = list(inspect.signature(function).parameters.values())
    names = [
        each.name
        for place, each in enumerate(parameters)
        if each.kind is each.KEYWORD_ONLY
        or (each.kind is each.POSITIONAL_OR_KEYWORD and place >= taken)
    ]
    options = re.search(r"(?s)\*\*\w+\n(.*?)\n\s*Returns\n", function.__doc__)
    further = re.findall(r"`([a-zA-Z]\w*)[`=]", options[1]) if options else []
    return [name for name in dict.fromkeys(names + further) if not iskeyword(name)]


def fault(text, scope):
    """What goes wrong with a call or with the printing of its result, or None."""
    try:
        repr(eval(text, scope))
    except PylmError:
        return None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        # The user's own function may fail on what it is given.
        if any(frame.filename == "<string>" and frame.name != "<module>" for frame in frames):
            return None
        ours = [frame for frame in frames if "/pylm/" in frame.filename.replace("\\", "/")]
        place = f"{ours[-1].filename.rpartition('pylm')[2]}:{ours[-1].lineno}" if ours else ""
        return f"{place}\t{text}\t{type(error).__name__}: {error!s:.100}"
    return None


if __name__ == "__main__":
    for name in sys.argv[1:] or FUNCTIONS:
        with contained():
            scope, texts = spoilt_calls(name)
            faults = [found for text in texts if (found := fault(text, scope))]
        print(f"{name}: {len(faults)} faults in {len(texts)} calls", *faults, sep="\n")
