"""What the operators of a formula do to lists of terms. A term is a set of variables' positions."""

from collections.abc import Iterable
from itertools import accumulate
from math import comb
from typing import TypeAlias

from pylm.syntax.limits import MAX_TERMS, check_term_count

Term: TypeAlias = frozenset[int]
# A dict serves as a set that keeps its order.
TermSet: TypeAlias = dict[Term, None]

# Products may coincide, so more may be tried than kept; but not without end.
_MAX_PRODUCTS = 100 * MAX_TERMS


def add(left: TermSet, right: Iterable[Term]) -> TermSet:
    """``left + right``. Like `remove`, it changes `left`, so that a long sum takes linear time."""
    left.update(dict.fromkeys(right))
    check_term_count(len(left))
    return left


def remove(left: TermSet, right: TermSet) -> TermSet:
    """``left - right``"""
    for term in right:
        left.pop(term, None)
    return left


def interact(left: TermSet, right: TermSet) -> TermSet:
    """``left:right``"""
    if len(left) * len(right) > _MAX_PRODUCTS:
        check_term_count(len(left) * len(right))
    products: TermSet = {}
    for term in left:
        add(products, map(term.union, right))
    return products


def cross(left: TermSet, right: TermSet) -> TermSet:
    """``left * right``. As in R, nothing comes of an empty left side, such as that of ``1 * a``."""
    products = interact(left, right)
    return add(add(left, right), products) if left else left


def within(left: TermSet, right: TermSet) -> TermSet:
    """``left %in% right``"""
    return interact(left, {frozenset().union(*right): None})


def nest(left: TermSet, right: TermSet) -> TermSet:
    """``left / right``. An empty left side is treated as in `cross`."""
    return add(left, within(right, left)) if left else left


def power(base: TermSet, exponent: int) -> TermSet:
    """``base ^ exponent``"""
    singles = sum(len(term) == 1 for term in base)
    for count in accumulate(comb(singles, size + 1) for size in range(min(exponent, singles))):
        check_term_count(count)
    terms = base
    for _ in range(exponent - 1):
        previous, terms = terms, interact(base, terms)
        if list(terms) == list(previous):
            break
    return terms


def needs_full_dummies(terms: Iterable[tuple[int, ...]]) -> tuple[tuple[bool, ...], ...]:
    """For each variable of each term, whether no earlier term holds all the term's other variables.

    Contrasts leave out what that margin of the term explains, so they need it to be there.
    """
    earlier: set[tuple[int, ...]] = {()}
    holders: dict[int, set[int]] = {}

    def is_missing(margin: tuple[int, ...]) -> bool:
        if margin in earlier:
            return False
        rarest, *others = sorted((holders.get(variable, set()) for variable in margin), key=len)
        return not any(all(term in other for other in others) for term in rarest)

    answers = []
    for position, term in enumerate(terms):
        answers.append(tuple(is_missing(term[:i] + term[i + 1 :]) for i in range(len(term))))
        earlier.add(term)
        for variable in term:
            holders.setdefault(variable, set()).add(position)
    return tuple(answers)
