"""The marginal means of `feols` and `fepois`.

Absorbed effects are averaged with equal weight on each level, as the factors of `lm` are. That
average takes the place of the intercept, and has a sampling error like any other coefficient.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pylm.design.designs import Design
from pylm.design.frames import ModelFrame
from pylm.design.offsets import offset_of
from pylm.errors import ArgumentError, held_warnings
from pylm.fits.covariance import Covariance
from pylm.fits.grid_basis import GridBasis
from pylm.fits.links import LINKS
from pylm.floats import Floats
from pylm.linalg.absorption import Absorption
from pylm.linalg.panels import multiply
from pylm.linalg.triangle import regress
from pylm.models.fixest.covariances import covariance_of
from pylm.models.fixest.within import FINE, within

if TYPE_CHECKING:
    from pylm.models.fixest.model import AbsorbedFit

_UNKNOWN = "Only contrasts are estimable: {}"


def regressors_design(fit: AbsorbedFit) -> Design:
    parts = {word for word, _ in fit.frame.terms.parts}
    if "i" in parts:
        raise ArgumentError("marginal means need factor(f) or factor(f):x in place of i(f, x)")
    if "instruments" in parts:
        raise ArgumentError("marginal means are not offered with instruments; ivreg() has them")
    if not fit.regressors.runs:
        raise ArgumentError("marginal means need a regressor; fixef() gives the effects")
    return fit.regressors.runs[0][0]


def absorbed_basis(fit: AbsorbedFit, grid: ModelFrame, covariance: Covariance | None) -> GridBasis:
    """The first coefficient is the average effect, and the others are those of the regressors."""
    width, slopes = 1 + len(fit.regressors.names), 1 + np.array(fit.kept, int)
    coefficients, matrix = np.zeros(width), np.zeros((width, width))
    coefficients[slopes] = fit.estimates
    matrix[np.ix_(slopes, slopes)] = (covariance or fit.chosen).matrix
    values, shares, notes = fit.regressors.values(fit.frame), None, []
    if fit.effects and not fit.fixed_effects.has_an_average:
        notes = [_UNKNOWN.format("the fixed effects fall into groups that share no rows")]
    elif fit.effects and (covariance or fit.covariance_arguments.is_custom):
        notes = [_UNKNOWN.format("give the fit a type or a formula as its 'vcov'")]
    elif fit.effects:
        influence = _influence(fit)
        shares = values @ multiply(influence, fit.working_weights)
        coefficients[0] = sum(each.mean() for each in fit.fixed_effects.values.values())
        joint = _joint_covariance(fit, influence, shares[slopes - 1])
        matrix[0, [0, *slopes]] = matrix[[0, *slopes], 0] = joint[0]
    null_space, lengths = (
        _null_space(fit, values, shares) if fit.collin_var or notes else (None, 1.0)
    )
    return GridBasis(
        np.vstack([np.full(grid.size, bool(fit.effects)), fit.regressors.values(grid)]).T,
        coefficients,
        matrix,
        covariance.df if covariance else fit.wald_df(fit.df_residual),
        null_space,
        offset_of(grid, fit.offset_labels),
        LINKS["log"] if fit.is_exponential else None,
        response_name="rate" if fit.is_exponential else "response",
        notes=notes,
        column_lengths=lengths,
    )


def _influence(fit: AbsorbedFit) -> Floats:
    """The h for which the average effect in a regression of z on the dummies is Σ w h z."""
    absorption, groupings = Absorption(fit.factors, fit.working_weights), fit.factors.groupings
    shares = [np.full((each.levels, 1), 1 / each.levels) for each in groupings]
    size = np.sum(shares[0] ** 2 / absorption.totals[0], axis=0)
    solved = absorption.solve(shares, FINE**2 * size)
    by_row = (effects[each.codes, 0] for effects, each in zip(solved, groupings, strict=True))
    return np.asarray(sum(by_row))


def _joint_covariance(fit: AbsorbedFit, influence: Floats, shares: Floats) -> Floats:
    """Of the average effect and the estimates. `shares` are the regressors' average effects."""
    variance = multiply(influence, fit.working_weights) @ influence
    # The influence is orthogonal to the swept regressors, so it joins them as one more column.
    root = np.eye(1 + len(shares)) * np.sqrt(variance)
    root[1:, 1:] = fit.bread_root
    scores = fit.scores_of([influence / variance, *fit.score_columns], root)
    with held_warnings():
        joint, label, _ = covariance_of(fit, fit.covariance_arguments, scores)[0]
    if label != fit.covariance_label:
        raise ArgumentError(
            "a stored summary has lost the 'vcov' that it was given; give it to summary() again"
        )
    less_slopes = np.eye(len(root))
    less_slopes[0, 1:] = -shares
    return np.asarray(less_slopes @ joint @ less_slopes.T)


def _null_space(fit: AbsorbedFit, values: Floats, shares: Floats | None) -> tuple[Floats, Floats]:
    """The changes in the coefficients that change no fitted value, and the columns' lengths."""
    factor, lengths = within(Absorption(fit.factors), values)
    kept, removed = list(fit.kept), [k for k in range(len(values)) if k not in fit.kept]
    changes = np.eye(len(values))[:, removed]
    changes[kept] = -regress(factor[:, kept], factor[:, removed]).coefficients()
    if shares is None:
        changes = np.pad(changes, (1, 0))
        changes[0, 0] = 1.0
    else:
        changes = np.vstack([-shares @ changes, changes])
    lengths = np.append(np.sqrt(fit.frame.size), np.where(lengths > 0, lengths, 1.0))
    return np.asarray(np.linalg.qr(changes * lengths[:, None]).Q), lengths
