"""Which expressions are integers in R. Their values are floats here, but their labels differ."""

from pylm.rlang.environment import Environment
from pylm.rlang.python_data.arrays import holds_integers, to_array
from pylm.rlang.python_data.tables import Table
from pylm.rlang.values.kinds import Logical
from pylm.syntax import tree

_ARITHMETIC = {"+", "-", "*", "%%", "%/%"}
# Truth values count as integers in arithmetic.
_TESTS = {"==", "!=", "<", "<=", ">", ">=", "&", "|", "%in%"}
_TRUTHS = ("TRUE", "FALSE", "NA", "NA_integer_")
_ALWAYS = {"as.integer", "is.na", "length", "nchar", "nrow", "seq_along", "seq_len", "which"}
_AS_ALL_ARGUMENTS = {"c", "max", "min", "pmax", "pmin", "range", "sum"}
_AS_FIRST_ARGUMENT = {"I", "abs", "cummax", "cummin", "cumsum", "diff", "rep", "rev", "sort"}


def is_integer(expr: tree.Expr | None, environment: Environment) -> bool:
    """Whether R would hold the numbers of `expr`, which has been evaluated, as integers."""

    def are_all(*parts: tree.Expr | None) -> bool:
        return all(is_integer(part, environment) for part in parts)

    match expr:
        case tree.Number():
            return expr.integer
        case tree.Keyword(word):
            return word in _TRUTHS
        case tree.Name(name):
            return _is_integer_variable(name, environment)
        case tree.Paren(inner) | tree.Unary("-" | "+", inner):
            return are_all(inner)
        case tree.Unary("!"):
            return True
        case tree.Chain(operands, operators):
            if operators[-1] in _TESTS:
                return True
            if operators == (":",):
                start = operands[0]
                return start.value % 1 == 0 if isinstance(start, tree.Number) else are_all(start)
            return _ARITHMETIC.issuperset(operators) and are_all(*operands)
        case tree.Dollar(tree.Name(owner), column) | tree.Index(
            tree.Name(owner), _, (*_, tree.Argument(tree.String(column) | tree.Number(column)))
        ) if (table := environment.frame_named(owner)) is not None:
            return _is_integer_column(table, column)
        case tree.Index(target):
            return are_all(target)
        case tree.Call(function, arguments) if f"{function}()" not in environment.captured:
            given = [each.value for each in arguments if each.name not in ("na.rm", "test")]
            if function == "ifelse":
                return are_all(*given[-2:])
            if function in _AS_FIRST_ARGUMENT:
                return arguments[0].name in (None, "x") and are_all(given[0])
            return function in _ALWAYS or (function in _AS_ALL_ARGUMENTS and are_all(*given))
    return False


def _is_integer_variable(name: str, environment: Environment) -> bool:
    if not (is_column := environment.is_column(name)) and name not in environment.captured:
        return False
    value = environment.variable(name, by_row=False)
    if value is None or isinstance(value, Table):
        return False
    # Python's ``k = 10`` is the port of R's ``k <- 10``, which is a double.
    is_vector = is_column or len(value) != 1
    return isinstance(value, Logical) or (is_vector and environment.holds_integers(name))


def _is_integer_column(table: Table, column: str | float) -> bool:
    if isinstance(column, str):
        place = table.position(column) if column in table else -1
    else:
        place = int(column) - 1
    is_read = place in table.positions_read and table.nested(place) is None
    return is_read and holds_integers(to_array(table.raw(place), str(column)))
