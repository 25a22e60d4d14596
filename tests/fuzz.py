"""Spoil the arguments of each docstring example: ``python -m tests.fuzz [NAME ...]`` tries all.

A call may succeed or raise a `PylmError`. Anything else is a fault.
"""

import ast
import contextlib
import doctest
import inspect
import io
import random
import re
import sys
import tempfile
import traceback
import warnings
from functools import cache
from keyword import iskeyword

import pandas as pd

import pylm
from pylm import PylmError, datasets
from pylm.fits.fit import Fit
from tests.cases import user_scope

FUNCTIONS = [
    name
    for name in pylm.__all__
    if inspect.isfunction(each := getattr(pylm, name)) and inspect.signature(each).parameters
]
# Values of the wrong type, shape or size, and results that are meant for other verbs.
BAD_VALUES = """
    None True -1 0 2.5 np.nan np.inf 10**15 10**20 10**400 1j '' 'text' b'text' object() (lambda:0)
    [] [1,'a'] [None] ['a','b'] [0,-1,np.nan] [[1,2],[3]] {} {'a':None} {1:2} {1,2} iter([1,2])
    np.ones((2,2)) np.ones((2,2,2)) pd.DataFrame() pd.Series([]) iris iris.Species pd.NA
    pd.Timestamp(0) LINEAR LOGIT CURVE ORDINAL SUMMARY TEST
"""
# Every kind of fit and result, each of which is tried as the first argument.
RESULTS = {
    "LINEAR": 'lm("mpg ~ wt", mtcars)',
    "LOGIT": 'glm("am ~ wt", binomial, mtcars)',
    "CURVE": 'nls("mpg ~ a + b / wt", mtcars, start={"a": 1, "b": 10})',
    "ORDINAL": 'polr("factor(gear) ~ wt", mtcars)',
    "SUMMARY": "summary(LINEAR)",
    "TEST": "t_test(mtcars.mpg)",
    "EMPTY": 'lm("mpg ~ 0", mtcars)',
    "ALIASED": 'lm("mpg ~ wt + I(2 * wt)", mtcars)',
    "SATURATED": 'lm("mpg ~ wt", mtcars.head(2))',
    "RESPONSES": 'lm("cbind(mpg, hp) ~ wt", mtcars)',
    "STRATA": 'aov("yield ~ N + Error(block)", npk)',
    "COUNTS": 'glm_nb("breaks ~ wool", warpbreaks)',
    "NOMINAL": 'multinom("factor(gear) ~ wt", mtcars)',
    "MEDIAN": 'rq("mpg ~ wt", data=mtcars)',
    "QUANTILES": 'rq("mpg ~ wt", [0.3, 0.7], mtcars)',
    "ROBUST": 'rlm("mpg ~ wt", mtcars)',
    "SLOPES": 'theil_sen("mpg ~ wt", mtcars)',
    "NEIGHBOURS": 'knn("mpg ~ wt", mtcars)',
    "PANEL": 'feols("mpg ~ wt | cyl", mtcars)',
    "PANEL_COUNTS": 'fepois("carb ~ wt | cyl", mtcars)',
    "INSTRUMENTED": 'ivreg("mpg ~ wt | hp", data=mtcars)',
    "SAMPLE": 'fitdistr(mtcars.mpg, "normal")',
    "SUBSETS": 'regsubsets("mpg ~ wt + hp", mtcars)',
    "TABLE": "anova(LINEAR)",
    "MEANS": 'emmeans(COUNTS, "wool")',
}
# Each stands in for a frame `d` of the example.
ODD_FRAMES = (
    "{d}.iloc[:0]",
    "{d}.iloc[:1]",
    "pd.concat([{d}, {d}], axis=1)",
    "pd.concat([{d}, {d}])",
    "pd.concat([{d}, {d}], keys=['a', 'b'])",
    "pd.concat([{d}], keys=['a'], axis=1)",
    "{d}.set_axis(range({d}.shape[1]), axis=1)",
    "{d}.join({d}.set_axis(range({d}.shape[1]), axis=1))",
    "{d}.mask({d}.notna())",
    "{d}.convert_dtypes().mask({d}.notna())",
    "{d}.astype(object)",
    "{d}.astype(object).map(lambda cell: [cell])",
    "{d}.astype(dict.fromkeys({d}.select_dtypes('number'), complex))",
    "{d}.astype(dict.fromkeys({d}.select_dtypes('number'), 'timedelta64[ns]'))",
)


@cache
def _shared_scope():
    scope = user_scope(" ".join(datasets.__all__))
    for name, text in RESULTS.items():
        scope[name] = eval(text, scope)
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
        try:
            yield
        finally:
            pylm.graphics_off()


def spoilt_calls(name):
    """The variables of a function's examples, and the text of each spoilt call in them."""
    function, scope, calls = getattr(pylm, name), dict(_shared_scope()), []
    for example in doctest.DocTestParser().get_examples(function.__doc__):
        with contextlib.suppress(PylmError):
            exec(compile(example.source, "<user>", "exec"), scope)
        nodes = ast.walk(ast.parse(example.source))
        calls += [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == name]
    calls = [call for call in calls if _runs(call, scope)][:2] or [_plain_call(function)]
    texts = [text for call in calls for text in _spoilt(call, function, scope)]
    return scope, list(dict.fromkeys(texts))


def _runs(call, scope):
    # A call inside a function of the example needs that function's arguments.
    with contextlib.suppress(NameError, PylmError):
        eval(ast.unparse(call), scope)
        return True
    return False


def _plain_call(function):
    return ast.parse(f"{function.__name__}(LINEAR)", mode="eval").body


def _spoilt(call, function, scope):
    """Each argument spoilt alone, and a seeded sample of pairs."""
    given = {place: ast.unparse(each) for place, each in enumerate(call.args)}
    given |= {each.arg: ast.unparse(each.value) for each in call.keywords if each.arg}
    keys = [*range(len(call.args)), *_keywords(function, len(call.args))]
    changes = [{key: value} for key in keys for value in BAD_VALUES.split()]
    pick = random.Random(function.__name__).choice
    pairs = [pick(changes) | pick(changes) for _ in range(len(changes) // 5)]
    results = [{0: result} for result in RESULTS if call.args]
    if call.args and not given[0].startswith("*") and isinstance(eval(given[0], scope), Fit):
        # A model may have its own version of a verb, with its own checks.
        pairs += [change | pick(results) for change in changes for _ in range(3)]
    changes += pairs + results
    frames = {key: text for key, text in given.items() if type(scope.get(text)) is pd.DataFrame}
    changes += [{key: odd.format(d=text)} for key, text in frames.items() for odd in ODD_FRAMES]
    for change in changes:
        passed = (given | change).items()
        arguments = [text if isinstance(key, int) else f"{key}={text}" for key, text in passed]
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
        repr(eval(compile(text, "<user>", "eval"), scope))
    except PylmError:
        return None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        # The user's own function may fail on what it is given.
        if any(frame.filename == "<user>" and frame.name != "<module>" for frame in frames):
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
