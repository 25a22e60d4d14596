"""From a call of `feols` or `fepois` to the rows, the effects and the columns to fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from pylm.arguments import checked_flag, checked_whole
from pylm.design.frames import ModelFrame
from pylm.errors import DataError, FitError, FormulaError, match_choice, message
from pylm.fits.request import Request, checked_frame
from pylm.fits.responses import numeric_response
from pylm.floats import Floats
from pylm.linalg.absorption import Factors, Grouping
from pylm.models.fixest.columns import Columns, evaluable, learn_columns
from pylm.models.fixest.covariances import named_clusters, refuse_both_names
from pylm.models.fixest.formula import (
    Parts,
    grouped_variables,
    refuse_what_is_not_offered,
    regressor_terms,
    terms_of_variables,
)
from pylm.models.fixest.sample import (
    groupings_in,
    notes_text,
    subset_first,
    without_perfect_fits,
    without_unusable_rows,
)
from pylm.printing.text import strwrap
from pylm.rlang.environment import Environment
from pylm.settings import current
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms
from pylm.syntax.tree import Expr

_REMOVALS = ("perfect_fit", "singletons", "infinite_coef", "none")


class Problem(NamedTuple):
    """`endogenous` are positions among the `regressors`. `row_notes` say which rows went."""

    frame: ModelFrame
    effects: dict[str, Grouping]
    factors: Factors
    regressors: Columns
    endogenous: tuple[int, ...]
    instruments: Columns
    response: Floats
    row_notes: list[str]
    shows_notes: bool

    @classmethod
    def of(cls, request: Request, has_counts: bool = False) -> Problem:
        environment, given = request.environment, request.arguments
        for name in ("weights", "offset", "subset"):
            if isinstance(given[name], str | Formula):
                given[name] = formula_text(given[name]).strip().removeprefix("~")
        if given["se"] is not None:
            refuse_both_names(given["vcov"])
            request.rename("se", "vcov")
        clusters = named_clusters(given["vcov"], given["cluster"]).values()
        variables = tuple(variable for each in clusters for variable in each)
        terms, parts = _terms(formula_text(given["formula"]), variables, current().scipen)
        if has_counts and len(parts) > 1:
            raise FormulaError("instruments are for feols() alone")
        notes = list[str]()
        frame = checked_frame(without_unusable_rows(subset_first(request, terms), notes))
        response = numeric_response(frame)
        if has_counts and response.min() < 0:
            raise DataError(f"'{frame.response_label}' has negative values, so it is not a count")
        removal = match_choice("fixef_rm", given["fixef_rm"], _REMOVALS)
        kept, effects = without_perfect_fits(
            frame,
            groupings_in(frame, grouped_variables(Parts.of(terms.formula).effects)),
            removal in ("perfect_fit", "singletons"),
            response if has_counts and removal in ("perfect_fit", "infinite_coef") else None,
            notes,
        )
        if kept is not frame:
            frame, response = kept, numeric_response(kept)
        if tells := checked_flag("notes", given["notes"]):
            for line in notes_text(notes):
                message(line)
        # The first rows nearly always settle this, at no cost.
        if effects and (response[:100] == response[0]).all() and (response == response[0]).all():
            raise DataError(f"'{frame.response_label}' is constant, so there is nothing to fit")
        regressors, endogenous, instruments = _columns(parts, frame, environment, not effects)
        if not (effects or regressors.names):
            raise FormulaError("the formula needs a regressor, an intercept or a fixed effect")
        factors = Factors([*effects.values()], checked_whole("fixef_iter", given["fixef_iter"], 1))
        columns = regressors, endogenous, instruments
        return cls(frame, effects, factors, *columns, response, notes, tells)

    def note_collinear(self, kept: Sequence[int], names: Sequence[str]) -> None:
        """Tell of those among `names` whose positions are not `kept`. There must be some left."""
        if not (removed := [name for k, name in enumerate(names) if k not in kept]):
            return
        if not kept:
            what = "collinear with the fixed effects" if self.effects else "zero in every row"
            raise FitError(f"every variable is {what}: {_quoted(removed)}")
        if self.shows_notes:
            text = f"{collinearity_note(removed).removesuffix('.')} (see .collin_var)."
            message("\n".join(strwrap(text, current().width)))


def collinearity_note(removed: Sequence[str]) -> str:
    noun, verb = ("variables", "have") if len(removed) > 1 else ("variable", "has")
    return f"The {noun} {_quoted(removed)} {verb} been removed because of collinearity."


def _quoted(names: Sequence[str]) -> str:
    return listed([f"'{name}'" for name in names])


def _columns(
    parts: Sequence[Terms], frame: ModelFrame, environment: Environment, with_intercept: bool
) -> tuple[Columns, tuple[int, ...], Columns]:
    """The regressors, the positions of the endogenous ones, and the instruments."""
    exogenous = learn_columns(parts[0], frame, environment, with_intercept)
    if len(parts) == 1:
        return exogenous, (), Columns()
    endogenous, instruments = (learn_columns(part, frame, environment, False) for part in parts[1:])
    start, width = int(with_intercept and parts[0].intercept), len(exogenous.names)
    added = range(width, width + len(endogenous.names))
    regressors = exogenous.then(endogenous).picked([*range(start), *added, *range(start, width)])
    return regressors, tuple(range(start, start + len(added))), instruments


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@lru_cache(maxsize=128)
def _terms(text: str, clusters: tuple[Expr, ...], scipen: int) -> tuple[Terms, list[Terms]]:
    """The terms of the frame; and those of the regressors, and of any two parts of instruments.

    `scipen` is part of the key because it changes how labels spell numbers.
    """
    refuse_what_is_not_offered(formula := parse(text))
    parts = Parts.of(formula)
    first = regressor_terms(parts.regressors, parts.response)
    later = [regressor_terms(part) for part in parts.instrumented or ()]
    if first.has_response and (0,) in first.terms:
        raise FormulaError(f"the response '{first.labels[0]}' is also among the regressors")
    if any(part.offsets for part in later):
        raise FormulaError("an offset belongs among the regressors, before the first |")
    if later and not all(part.terms for part in later):
        raise FormulaError("each side of 'endogenous ~ instruments' needs a variable")
    effects = [each for group in grouped_variables(parts.effects).values() for each in group]
    others = [
        ("clusters", terms_of_variables(clusters)),
        *zip(("endogenous", "instruments"), map(evaluable, later), strict=False),
        ("effects", terms_of_variables(effects)),
    ]
    whole = evaluable(first).with_parts([each for each in others if each[1].variables])
    return replace(whole, formula=formula), [first, *later]
