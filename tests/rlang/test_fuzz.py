"""Whatever the expression, only a PylmError escapes."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pylm.errors import PylmError
from pylm.rlang.evaluator import replay
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.registry import FUNCTIONS
from tests.rlang.expression_tools import DATA, SCOPE, run

ATOMS = [
    *DATA.columns,
    *SCOPE,
    *("0", "1", "2", "-1", "0.5", "1e300", "Inf", "NA", "NaN", "NULL", "TRUE", "1:2", "x[0]"),
    *('"u"', '""', '"%"', '"("', "s[0]", "X[, 0]", "X[0, ]", "cbind(x)", "(at - at[1])", "T"),
]
OPERATORS = ["+", "-", "*", "/", "^", "%%", "%/%", "%in%", "%*%", ":", "==", "<", "&", "||", "~"]
CALLABLE = sorted(name for name in FUNCTIONS if name[0].isalpha() and " " not in name)


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(ATOMS)
    if rng.random() < 0.3:
        forms = [f"({{}} {rng.choice(OPERATORS)} {{}})"] * 6
        forms += ["(-{})", "(!{})", "{}[{}]", "{}[[{}]]", "{}[, {}]", "{}[{}, ]", "({})$x"]
        return rng.choice(forms).format(expression(rng, depth - 1), expression(rng, depth - 1))
    function = FUNCTIONS[rng.choice(CALLABLE)]
    parts = []
    for parameter in function.parameters:
        for _ in range(rng.randrange(3) if parameter.r_name == "..." else 1):
            if parameter.is_required or rng.random() < 0.3:
                name = "" if parameter.r_name == "..." else f"{parameter.r_name} = "
                parts.append(name + expression(rng, depth - 1))
    return f"{function.name}({', '.join(parts)})"


def evaluate_and_replay(source):
    with contextlib.suppress(PylmError):
        plan = run(source, DATA, **SCOPE).plan
        for rows in (slice(2, 3), slice(0)):
            replay(plan, as_table(DATA.iloc[rows]))


@pytest.mark.filterwarnings("ignore::pylm.errors.PylmWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True))
def test_only_a_pylm_error_escapes(rng):
    for depth in (1, 1, 2) * 5:
        evaluate_and_replay(expression(rng, depth))
