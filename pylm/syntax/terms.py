"""From a formula to its variables and terms, as R's ``terms`` finds them."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from pylm.errors import FormulaError, warn
from pylm.printing.labels import matrix_frame
from pylm.printing.lists import Style, format_value
from pylm.printing.report import Report
from pylm.printing.text import join_lines
from pylm.settings import current
from pylm.syntax import algebra
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.namespaces import Bindings
from pylm.syntax.parser import parse
from pylm.syntax.term_reader import TermReader, excerpt, is_algebra
from pylm.syntax.tree import (
    Argument,
    Call,
    Chain,
    Expr,
    Name,
    Paren,
    Unary,
    children,
    join,
    map_children,
    walk,
)

DOT = Name(".")


@dataclass(frozen=True, repr=False)
class Terms(Report):
    """A formula, expanded into its variables and terms."""

    formula: Expr
    """The formula, with the data's columns in place of ``.``."""
    variables: tuple[Expr, ...]
    """Every variable that the formula mentions, even to remove it; the response is first."""
    labels: tuple[str, ...]
    """The variables as the names of coefficients show them."""
    has_response: bool
    intercept: bool
    terms: tuple[tuple[int, ...], ...]
    """The positions of each term's variables."""
    offsets: tuple[int, ...]
    """The positions of the variables that are ``offset()`` calls."""
    parts: tuple[tuple[str, "Terms"], ...] = ()
    """The terms after each ``|`` or inside a special such as ``Error()``, each with that word.

    Their variables are among `variables` too, so that all parts share their rows.
    """
    bindings: Bindings | None = field(default=None, init=False, compare=False)
    """Where the names in the formula are looked up, if ``terms()`` made this object."""
    learned: Mapping[str, Any] | None = field(default=None, init=False, compare=False)
    """For the terms of a fit, the plans of variables such as ``poly(x, 2)``, by their labels."""

    def carrying(self, bindings: Bindings | None, learned: Mapping[str, Any] | None) -> Self:
        """A copy that has `bindings` and `learned`. A stored fit keeps neither."""
        terms = copy(self)
        vars(terms).update(bindings=bindings, learned=learned)
        return terms

    def with_parts(self, parts: Sequence[tuple[str, "Terms"]]) -> Self:
        """These terms with more `parts`, whose variables join theirs."""
        variables = dict(zip(self.labels, self.variables, strict=True))
        for _, part in parts:
            variables |= zip(part.labels, part.variables, strict=True)
        joined = (*self.parts, *parts)
        return replace(
            self, variables=tuple(variables.values()), labels=tuple(variables), parts=joined
        )

    def without_response(self) -> Self:
        """The terms of the right-hand side alone, which keep what their variables learned."""
        if not self.has_response:
            return self
        right = replace(
            self,
            formula=from_sides(None, sides(self.formula)[1]),
            variables=self.variables[1:],
            labels=self.labels[1:],
            has_response=False,
            terms=tuple(tuple(k - 1 for k in term) for term in self.terms if 0 not in term),
            offsets=tuple(k - 1 for k in self.offsets),
        )
        return right.carrying(self.bindings, self.learned)

    @cached_property
    def term_labels(self) -> tuple[str, ...]:
        return tuple(":".join(self.labels[position] for position in term) for term in self.terms)

    @cached_property
    def full_dummies(self) -> tuple[tuple[bool, ...], ...]:
        """For each variable of each term, whether a factor there needs a column for every level."""
        return algebra.needs_full_dummies(self.terms)

    @cached_property
    def predictors(self) -> tuple[int, ...]:
        """The positions of the variables that are in some term."""
        return tuple(sorted({variable for term in self.terms for variable in term}))

    @cached_property
    def labels_in_use(self) -> frozenset[str]:
        """The variables, less those that the formula only removes, as in ``. - z``."""
        used = (*range(self.has_response), *self.offsets, *self.predictors)
        return frozenset(self.labels[k] for k in used).union(
            *(p.labels_in_use for _, p in self.parts)
        )

    @property
    def factors(self) -> pd.DataFrame:
        """Variables by terms: 1 where a factor would get contrasts, 2 a column for each level."""
        codes = np.zeros((len(self.labels), len(self.terms)), dtype=np.int64)
        for column, (term, full) in enumerate(zip(self.terms, self.full_dummies, strict=True)):
            codes[list(term), column] = np.add(full, 1)
        return matrix_frame(codes, self.labels, self.term_labels)

    @property
    def order(self) -> tuple[int, ...]:
        """The number of variables in each term."""
        return tuple(map(len, self.terms))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        variables = Call("list", tuple(map(Argument, self.variables)))
        attributes: dict[str, object] = {"offset": np.add(self.offsets, 1)} if self.offsets else {}
        attributes |= {
            "factors": self.factors if self.terms else np.empty(0, np.int64),
            "term.labels": np.array(self.term_labels, dtype=str),
            "order": np.array(self.order, dtype=np.int64),
            "intercept": int(self.intercept),
            "response": int(self.has_response),
        }
        code = [*deparse_lines(self.formula), 'attr(,"variables")', *deparse_lines(variables)]
        return join_lines(code) + "".join(
            f'attr(,"{name}")\n{format_value(value, Style())}' for name, value in attributes.items()
        )


def expand(formula: Expr, columns: tuple[str, ...] | None = None) -> Terms:
    """The terms to fit for `formula`, in which ``.`` stands for the rest of `columns`."""
    return _without_response_term(all_terms(formula, columns))


def terms_of(
    text: str, columns: tuple[str, ...] | None = None, specials: tuple[str, ...] = ()
) -> Terms:
    """As `expand`, for the text of a formula. Recent results are cached."""
    terms = _remembered_terms(text, columns if "." in text else None, specials, current().scipen)
    if "**" in text:
        _warn_of_idle_powers(sides(parse(text))[1])
    return _without_response_term(terms)


def _warn_of_idle_powers(right: Expr) -> None:
    """R takes ``x^2`` for x without a word, but whoever writes Python's ``**`` means a square."""
    match right:
        case Chain((base, _), ("^",)) if not is_algebra(base) and base != DOT:
            power = excerpt(right)
            warn(f"in a formula, {power} is just {excerpt(base)}; for a power, write I({power})")
        case _ if is_algebra(right):
            for child in children(right):
                _warn_of_idle_powers(child)


@lru_cache(maxsize=256)
def _remembered_terms(
    text: str, columns: tuple[str, ...] | None, specials: tuple[str, ...], scipen: int
) -> Terms:
    """`scipen` is part of the key because it changes how labels spell numbers."""
    return all_terms(parse(text), columns, specials)


def all_terms(
    formula: Expr,
    columns: tuple[str, ...] | None = None,
    specials: tuple[str, ...] = (),
    keep_order: bool = False,
) -> Terms:
    """As `expand`, but a response that is also on the right-hand side stays there.

    `specials` are what the model takes beside terms: "|", or the names of calls such as "Error".
    """
    response, whole = sides(formula)
    right, *later = split_parts(whole, specials)
    reader = TermReader(response, columns, specials)
    found = reader.read(right)
    if reader.late_names:
        found = reader.number_late_names_last(found)
    if reader.dot_columns:
        right = replace_dot(right, join("+", reader.dot_columns), in_variables=False)
    offsets = tuple(
        position
        for position, variable in enumerate(reader.variables)
        if _calls(variable, "offset") and (position > 0 or response is None)
    )
    kept = filter(frozenset(offsets).isdisjoint, found)
    written = [tuple(sorted(term)) for term in kept]
    terms = tuple(written if keep_order else sorted(written, key=len))
    others = (*reader.special_calls, *(("|", part) for part in later))
    first = Terms(
        formula=from_sides(response, join("|", [right, *later]) if later else right),
        variables=tuple(reader.variables),
        labels=tuple(reader.positions),
        has_response=response is not None,
        intercept=reader.intercept,
        terms=terms,
        offsets=offsets,
    )
    return first.with_parts([(word, all_terms(Unary("~", part))) for word, part in others])


def split_parts(right: Expr, specials: tuple[str, ...]) -> tuple[Expr, ...]:
    """A right-hand side, cut at each ``|`` if the model takes that."""
    if "|" in specials and isinstance(right, Chain) and set(right.operators) == {"|"}:
        return right.operands
    return (right,)


def sides(formula: Expr) -> tuple[Expr | None, Expr]:
    """The response, if there is one, and the right-hand side."""
    match formula:
        case Unary("~", right):
            return None, right
        case Paren(inner):
            return sides(inner)
        case Chain((response, *rest), ("~", *_)):
            return response, join("~", rest)
    raise FormulaError(f"'{excerpt(formula)}' is not a formula: it needs a ~, as in 'y ~ x'")


def from_sides(response: Expr | None, right: Expr) -> Expr:
    return Unary("~", right) if response is None else Chain((response, right), ("~",))


def variable_names(expr: Expr) -> tuple[str, ...]:
    """The names of the variables in `expr`, each once, as R's ``all.vars`` gives them."""
    return tuple(dict.fromkeys(node.name for node in walk(expr) if isinstance(node, Name)))


def replace_dot(expr: Expr, meaning: Expr, in_variables: bool = True) -> Expr:
    """`expr` with `meaning` for each ``.``, and with `in_variables` for that in ``log(.)`` too."""
    if expr == DOT:
        return meaning
    if not (in_variables or is_algebra(expr)):
        return expr
    result = map_children(expr, lambda child: replace_dot(child, meaning, in_variables))
    # R shows ". - a" as "(a + b) - a", though the brackets are not needed.
    match expr, result:
        case Chain((Name("."), *_), ("-", *_)), Chain((Chain(_, ("+" | "-", *_)) as first, *rest)):
            return Chain((Paren(first), *rest), expr.operators)
    return result


def _without_response_term(terms: Terms) -> Terms:
    if not terms.has_response or (0,) not in terms.terms:
        return terms
    at = terms.terms.index((0,))
    warn("the response appeared on the right-hand side and was dropped")
    warn(f"problem with term {at + 1} in model.matrix: no columns are assigned")
    return replace(terms, terms=terms.terms[:at] + terms.terms[at + 1 :])


def _calls(expr: Expr, function: str) -> bool:
    return isinstance(expr, Call) and expr.function == function and expr.package is None
