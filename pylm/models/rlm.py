"""Robust regression: M-estimation by iteratively reweighted least squares (Huber 1981)."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg.blas import dnrm2
from scipy.linalg.lapack import dposv

from pylm.arguments import checked_flag, checked_number, checked_positive, checked_whole
from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, FitError, FormulaError, match_choice, warn
from pylm.fits.covariance import Covariance
from pylm.fits.front_end import fit_model
from pylm.fits.grid_basis import GridBasis, linear_basis
from pylm.fits.linear import ScoredFit
from pylm.fits.request import Request
from pylm.fits.responses import numeric_response, response_block
from pylm.fits.summaries import FitSummary, lower_triangle
from pylm.floats import QUARTILES, Floats, as_floats, numeric_argument
from pylm.inference.likelihood import LogLikelihood, normal_log_likelihood
from pylm.inference.predict import predict_linear
from pylm.inference.tables.glance import glance_row
from pylm.linalg.blocks import Block
from pylm.linalg.layout import Layout
from pylm.linalg.leverage import squared_norms
from pylm.linalg.panels import design_matrix, linear_predictor, multiply
from pylm.linalg.reduction import reduce_rows
from pylm.linalg.triangle import RANK_TOLERANCE, Triangle, column_norms, covariance_root
from pylm.matching import call_matched
from pylm.models.reports import QUARTILE_NAMES, omission_line
from pylm.printing.labels import matrix_frame, named_vector
from pylm.printing.matrices import layout_matrix
from pylm.printing.numbers import format_number, format_numbers, r_round, signif
from pylm.printing.report import report_digits
from pylm.printing.vectors import format_vector
from pylm.syntax.formulas import Formula
from pylm.syntax.terms import Terms

Psi = Callable[..., Any]

# The MAD of a standard normal, and its reciprocal, each rounded as R's answers require.
_NORMAL_MAD, _MAD_TO_SD = 0.6745, 1.4826
_COLUMNS = ("Value", "Std. Error", "t value")
# The limits of the quick path in `_Problem.refit`: cells of the design, and a Cholesky pivot.
_SMALL_DESIGN, _LEAST_PIVOT = 50_000, 0.03
# Residuals below this share of the response are mostly rounding error, and never settle.
_EXACT_FIT = 1e-11


def psi_huber(u: ArrayLike, k: float = 1.345, deriv: int = 0) -> Any:
    """Huber's psi function for `rlm`: least squares near zero, absolute deviations beyond `k`.

    Parameters
    ----------
    u : array_like
        Residuals, divided by their scale.
    k : float
        Where the weights start to fall. The default is 95% efficient for normal errors.
    deriv : {0, 1}
        0 for the weights ψ(u)/u, or 1 for the slopes ψ′(u).

    Returns
    -------
    ndarray or float
        A weight or a slope for each of `u`.

    References
    ----------
    Huber, P. J. (1981). Robust Statistics. Wiley.

    Examples
    --------
    >>> rprint(psi_huber(c(0, 1, 2.69)))
    [1] 1.0 1.0 0.5
    """
    size, k = np.abs(numeric_argument("u", u)), checked_number("k", checked_positive("k", k))
    return np.heaviside(k - size, 1.0) if deriv else k / np.maximum(size, k)


def psi_bisquare(u: ArrayLike, c: float = 4.685, deriv: int = 0) -> Any:
    """Tukey's bisquare psi function for `rlm`, whose weights fall smoothly to zero at `c`.

    Parameters
    ----------
    u : array_like
        Residuals, divided by their scale.
    c : float
        Where the weights reach zero. The default is 95% efficient for normal errors.
    deriv : {0, 1}
        0 for the weights ψ(u)/u, or 1 for the slopes ψ′(u).

    Returns
    -------
    ndarray or float
        A weight or a slope for each of `u`.

    References
    ----------
    Beaton, A. E. and Tukey, J. W. (1974). The fitting of power series, meaning polynomials,
    illustrated on band-spectroscopic data. Technometrics 16, 147-185.

    Examples
    --------
    >>> rprint(psi_bisquare(c(0, 2, 5), c=4))
    [1] 1.0000 0.5625 0.0000
    """
    square = np.minimum(np.abs(numeric_argument("u", u)) / checked_positive("c", c), 1.0) ** 2
    return (1 - square) * (1 - 5 * square) if deriv else (1 - square) ** 2


def psi_hampel(u: ArrayLike, a: float = 2, b: float = 4, c: float = 8, deriv: int = 0) -> Any:
    """Hampel's psi function for `rlm`: it rises to `a`, is flat to `b` and falls to zero at `c`.

    Parameters
    ----------
    u : array_like
        Residuals, divided by their scale.
    a, b, c : float
        The three corners, with 0 < a ≤ b < c.
    deriv : {0, 1}
        0 for the weights ψ(u)/u, or 1 for the slopes ψ′(u).

    Returns
    -------
    ndarray or float
        A weight or a slope for each of `u`.

    References
    ----------
    Hampel, F. R., Ronchetti, E. M., Rousseeuw, P. J. and Stahel, W. A. (1986). Robust Statistics:
    The Approach Based on Influence Functions. Wiley.

    Examples
    --------
    >>> rprint(psi_hampel(c(1, 4, 5, 9)))
    [1] 1.0 0.5 0.3 0.0
    """
    if not checked_positive("a", a) <= checked_positive("b", b) < checked_number("c", c):
        raise ArgumentError(f"Hampel's psi needs a <= b < c, not a={a}, b={b} and c={c}")
    size = np.abs(numeric_argument("u", u))
    if deriv:
        return np.heaviside(a - size, 1.0) - a / (c - b) * ((b < size) & (size <= c))
    return a / np.maximum(size, a) * np.clip((c - size) / (c - b), 0.0, 1.0)


_PSI_BY_NAME: dict[str, Psi] = {
    "psi.huber": psi_huber,
    "psi.bisquare": psi_bisquare,
    "psi.hampel": psi_hampel,
}


def rlm(
    formula: str | Formula,
    data: object = None,
    weights: object = None,
    *,
    w: ArrayLike | None = None,
    psi: Psi | str = psi_huber,
    k: float | None = None,
    a: float | None = None,
    b: float | None = None,
    c: float | None = None,
    init: ArrayLike | str = "ls",
    scale_est: str = "MAD",
    k2: float = 1.345,
    maxit: int = 20,
    acc: float = 1e-4,
    subset: object = None,
    na_action: object = None,
    method: str = "M",
    wt_method: str = "inv.var",
    contrasts: Mapping[str, object] | None = None,
    scope: Mapping[str, object] | None = None,
) -> RobustModel:
    """Fit a linear model that resists outliers in the response, as MASS's ``rlm`` does.

    Each step estimates the scale of the residuals, gives less weight to the rows whose residuals
    are large on that scale, and fits by weighted least squares.

    Parameters
    ----------
    formula : str or Formula
        The model, such as ``"y ~ x"``. It may hold ``offset()`` terms.
    data : DataFrame, optional
        The variables. Those that it lacks come from the caller.
    weights : str or array_like, optional
        Prior weights, read as `wt_method` says. A row of weight zero takes no part in the fit.
    w : array_like, optional
        Further weights for the starting fit alone, one for each fitted row. Without `weights`,
        R takes ``w`` as short for ``weights``, and so does pylm.
    psi : function or str
        `psi_huber`, `psi_bisquare`, `psi_hampel`, or the name of one. Your own function
        ``psi(u, deriv=0)`` must give ψ(u)/u for an array, and ψ′(u) when `deriv` is 1.
    k, a, b, c : float, optional
        Tuning constants, which are passed to `psi`.
    init : "ls" or array_like
        The starting coefficients; by default those of least squares. "lts" is not offered.
    scale_est : {"MAD", "Huber", "proposal 2"}
        The scale: the rescaled median absolute residual, or Huber's proposal 2.
    k2 : float
        The tuning constant of Huber's proposal 2.
    maxit : int
        The most steps to take. There is a warning if they are not enough.
    acc : float
        The fit has converged once a step changes the residuals by less than this share.
    subset : str or array_like, optional
        The rows to fit.
    na_action : function or str, optional
        What to do with incomplete rows: `na_omit`, `na_exclude` or `na_fail`.
    method : "M"
        M-estimation. "MM" is not offered.
    wt_method : {"inv.var", "case"}
        Whether a weight of 2 means half the variance, or two such rows.
    contrasts : dict, optional
        The contrasts of some factors, by name.
    scope : dict, optional
        Variables to use in place of the caller's.

    Returns
    -------
    RobustModel
        It has `coefficients`, `residuals`, `fitted_values` and the other usual fields, and also
        `s` (the scale), `w` (the weights of the last step), `wresid` (the residuals, times the
        roots of any inverse variances), `psi`, `k2`, `conv` (the change at each step) and
        `converged`. Its `summary` takes `method` ("XtX" or "XtWX") and `correlation`.

    References
    ----------
    Huber, P. J. (1981). Robust Statistics. Wiley. Sections 7.6 to 7.8.

    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S, 4th edition.
    Springer. Section 6.5.

    Examples
    --------
    >>> fit = rlm("stack.loss ~ .", data=stackloss, psi=psi_bisquare)
    >>> rprint(coef(summary(fit)), digits=4)
                   Value Std. Error t value
    (Intercept) -42.2853     9.5316  -4.436
    Air.Flow      0.9275     0.1081   8.584
    Water.Temp    0.6507     0.2949   2.207
    Acid.Conc.   -0.1123     0.1252  -0.897
    """
    return fit_model(RobustModel, rlm, locals())


@dataclass(frozen=True, eq=False, repr=False)
class RobustModel(ScoredFit):
    """The result of `rlm`. `triangle` is that of least squares under the prior weights."""

    function = "rlm"
    dots = ("w", "psi", "k", "a", "b", "c", "init", "scale_est", "k2", "maxit", "acc")
    field_names = "conv converged deviance k2 psi rank s w wresid"
    stored = {"qr": "triangle", "scale": "s", "weights": "last_weights", "changes": "changes"}
    frame: ModelFrame
    triangle: Triangle
    s: float
    last_weights: Floats
    changes: tuple[float, ...]

    @classmethod
    def estimate(cls, request: Request) -> Self:
        if request["weights"] is None and request["w"] is not None:
            request.rename("w", "weights")  # In R, a lone w is short for weights.
        frame = request.frame()
        design, settings = request.design(frame), _Settings.of(request.arguments, frame)
        if not design.column_names:
            raise FormulaError("rlm() needs a formula with at least one coefficient")
        problem = _Problem(design.layout, response_block(design, frame))
        if problem.triangle.rank < problem.triangle.width:
            raise FitError("'x' is singular: singular fits are not implemented in 'rlm'")
        start = _start(problem, request["init"], request["w"])
        estimates, s, weights, changes = _iterate(problem, start, settings)
        if (lost := np.isnan(estimates)).any():
            name = design.column_names[lost.argmax()]
            raise FitError(f"singular fit: psi gives no weight to the rows that determine {name}")
        fit = cls(request.origin(), frame, estimates, design, problem.triangle, s, weights, changes)
        vars(fit)["settings"] = settings
        if not fit.converged:
            warn(f"'rlm' failed to converge in {settings.maxit} steps")
        return fit

    @cached_property
    def settings(self) -> _Settings:
        return _Settings.of(self.origin.arguments, self.frame)

    @property
    def psi(self) -> Psi:
        return self.settings.psi

    @property
    def k2(self) -> float:
        return float(self.origin.arguments["k2"])

    @property
    def w(self) -> Floats:
        return self.last_weights * _or_ones(self.settings.counts)

    @property
    def conv(self) -> Floats:
        return np.array(self.changes)

    @property
    def converged(self) -> bool:
        return not self.s or self.changes[-1] <= float(self.origin.arguments["acc"])

    @property
    def rank(self) -> int:
        return self.triangle.rank

    @cached_property
    def raw_residuals(self) -> Floats:
        return numeric_response(self.frame) - self.linear_predictor(self.frame)

    @property
    def wresid(self) -> pd.Series[float]:
        return named_vector(self.settings.equalised(self.raw_residuals).copy(), self.frame.index)

    @property
    def scaled_residuals(self) -> Floats:
        return self.settings.equalised(self.raw_residuals) / self.s

    @property
    def weighted_residuals(self) -> Floats:
        return self.raw_residuals * np.sqrt(_or_ones(self.frame.weights))

    @property
    def deviance(self) -> float:
        return float(self.weighted_residuals @ self.weighted_residuals)

    @property
    def test_df(self) -> float:
        return math.inf

    @property
    def default_wald_test(self) -> str:
        return "F"

    @cached_property
    def residual_scale(self) -> float:
        """The scale of the standard errors, with Huber's (1981, section 7.6) correction."""
        settings, count, rank = self.settings, self.settings.size, self.rank
        if not self.s or count <= rank:
            return math.nan
        u = self.scaled_residuals
        slopes = settings.slopes(u)
        mean = settings.total(slopes) / count
        if mean <= 0:
            return math.nan
        variance = settings.total((slopes - mean) ** 2) / (count - 1)
        correction = 1 + rank / count * variance / mean**2
        spread = math.sqrt(settings.total((u * settings.weights(u)) ** 2) / (count - rank))
        return self.s * spread * correction / mean

    def covariance_root(self) -> Floats:
        return self.triangle.inverse

    def scores(self) -> Floats:
        if not self.s:
            raise FitError("a robust fit whose scale is zero has no scores")
        weights = self.settings.weights(self.scaled_residuals) * _or_ones(self.frame.weights)
        return weights * self.raw_residuals

    def bread_root(self) -> Floats:
        """As in R's sandwich, a slope of psi counts by its size, where psi falls too."""
        triangle = self._reweighted(np.abs(self.settings.slopes(self.scaled_residuals)))
        if triangle.rank < self.rank:
            raise FitError("the sandwich is singular: psi is flat on all the rows of some column")
        return triangle.inverse

    def leverages(self) -> Floats:
        root = covariance_root(self._reweighted(self.last_weights))
        weights = self.last_weights * _or_ones(self.frame.weights)
        return squared_norms(self.design.layout, self.block(), root) * weights

    def _reweighted(self, weights: Floats) -> Triangle:
        block = self.design.block(self.frame, [self.raw_residuals])
        return _reweighted(self.design.layout, block, weights)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        steps = f"{len(self.changes)} iterations"
        return "".join([
            f"Call:\n{self.call_text()}\n",
            f"Converged in {steps}\n" if self.converged else f"Ran {steps} without convergence\n",
            f"\nCoefficients:\n{format_vector(self.coefficients, digits)}",
            f"\nDegrees of freedom: {self.nobs} total; {self.df_residual} residual\n",
            omission_line(self),
            f"Scale estimate: {format_number(float(signif(self.s, 3)))} \n",
        ])  # fmt: skip

    def own_summary(self, method: str = "XtX", correlation: bool = False) -> RobustSummary:
        root = self.triangle.inverse
        if match_choice("method", method, ("XtX", "XtWX")) == "XtWX":
            root = self._reweighted_root()
        errors = column_norms(root.T) * self.residual_scale
        with np.errstate(all="ignore"):
            values = np.column_stack([self.estimates, errors, self.estimates / errors])
        table = matrix_frame(values, self.coefficient_names, _COLUMNS)
        return RobustSummary(self, table, root, checked_flag("correlation", correlation))

    def _reweighted_root(self) -> Floats:
        """The root of (X′WX)⁻¹, where W has psi's weights, scaled to a mean of one."""
        if not self.s:
            return self.triangle.inverse
        weights = self.settings.weights(self.scaled_residuals)
        triangle = self._reweighted(weights / np.average(weights, weights=self.frame.weights))
        return triangle.padded(triangle.inverse)

    def own_predict(
        self, newdata: object, scale: float | None = None, *arguments: Any, **options: Any
    ) -> Any:
        """As in R, the errors of predictions rest on `s`, and not on the scale of `vcov`."""
        options["scale"] = (self.s or None) if scale is None else scale
        return call_matched(predict_linear, (self, newdata, *arguments), options, "predict()")

    def own_residuals(self, type: str = "working") -> pd.Series[float]:
        kind = match_choice("type", type, ("working", "response", "deviance", "pearson"))
        is_raw = kind in ("working", "response")
        return self.residuals if is_raw else self.frame.by_row(self.weighted_residuals)

    def own_grid_basis(self, grid: ModelFrame, covariance: Covariance | None) -> GridBasis:
        """As in R, marginal means show their degrees of freedom as NA."""
        return linear_basis(self, grid, covariance)._replace(df=math.nan)

    def own_weights(self) -> pd.Series[float]:
        return self.frame.by_row(np.ones(self.frame.size) * _or_ones(self.frame.weights))

    def own_sigma(self) -> float:
        return self.s

    def own_logLik(self) -> LogLikelihood:
        """As in R, this is the normal likelihood, which the estimates do not maximise."""
        value = normal_log_likelihood(self, self.deviance, self.nobs)
        return LogLikelihood(value, self.rank + 1, self.nobs)

    own_extractAIC = None  # The estimates maximise no likelihood, so drop1 and step refuse it.

    def own_glance(self) -> pd.DataFrame:
        row = glance_row(self, {"sigma": self.s, "converged": self.converged})
        return row.drop(columns="df.residual")


class _Settings(NamedTuple):
    """The checked arguments of `rlm`. `k2` is None where the scale is the MAD.

    `roots` are those of the inverse variances. Each row stands for `counts` rows, and all of them
    for `size`. Both arrays are None where they would hold only ones.
    """

    psi: Psi
    k2: float | None
    maxit: int
    acc: float
    has_case_weights: bool
    roots: Floats | None
    counts: Floats | None
    size: float

    @classmethod
    def of(cls, given: Mapping[str, Any], frame: ModelFrame) -> _Settings:
        if (method := match_choice("method", given["method"], ("M", "MM", "model.frame"))) != "M":
            raise ArgumentError(f'rlm() does not offer method="{method}" in pylm, only "M"')
        scale = match_choice("scale_est", given["scale_est"], ("MAD", "Huber", "proposal 2"))
        by_case = match_choice("wt_method", given["wt_method"], ("inv.var", "case")) == "case"
        roots = counts = None
        if (weights := frame.weights) is not None:
            roots = np.sign(weights) if by_case else np.sqrt(weights)
            counts = weights if by_case else None if weights.all() else np.sign(weights)
        k2 = checked_positive("k2", given["k2"])
        return cls(
            _tuned_psi(given),
            None if scale == "MAD" else k2,
            checked_whole("maxit", given["maxit"], 1),
            checked_number("acc", given["acc"]),
            by_case,
            roots,
            counts,
            frame.size if counts is None else float(counts.sum()),
        )

    def equalised(self, residuals: Floats) -> Floats:
        """The residuals, rescaled to have equal variances."""
        return residuals if self.roots is None else residuals * self.roots

    def total(self, values: Floats) -> float:
        return float(values.sum() if self.counts is None else values @ self.counts)

    def weights(self, u: Floats) -> Floats:
        if self.psi in _PSI_BY_NAME.values():
            return np.asarray(self.psi(u))
        if not _are_weights(weights := as_floats("psi(u)", self.psi(u)), len(u)):
            raise ArgumentError("'psi' must give each residual a finite weight, zero or more")
        return weights

    def slopes(self, u: Floats) -> Floats:
        return np.asarray(self.psi(u, deriv=1), dtype=float)

    def median(self, sizes: Floats) -> float:
        """The median of `sizes`, which are reordered if that saves time."""
        if self.counts is None:
            sizes.partition(half := len(sizes) // 2)
            return float(sizes[half] if len(sizes) % 2 else (sizes[:half].max() + sizes[half]) / 2)
        order = sizes.argsort()
        below = self.counts[order].cumsum()
        middle = [below.searchsorted(below[-1] / 2, side) for side in ("left", "right")]
        return float(sizes[order[middle]].mean())

    def next_scale(self, residuals: Floats, scale: float | None, rank: int) -> float:
        """The MAD about zero, or one step of Huber's proposal 2, which starts from the MAD."""
        if (k := self.k2) is None:
            return self.median(np.abs(residuals)) / _NORMAL_MAD
        if scale is None:
            mad = self.median(np.abs(residuals))
            scale = mad / _NORMAL_MAD if self.has_case_weights else mad * _MAD_TO_SD
        if self.size <= rank:
            raise FitError("Huber's scale needs more cases than coefficients")
        if not scale:
            return 0.0
        outside = math.erfc(k / math.sqrt(2))
        expected = 1 - outside + k * k * outside - k * math.sqrt(2 / math.pi) * math.exp(-k * k / 2)
        observed = self.total(np.minimum(np.abs(residuals) / scale, k) ** 2) / (self.size - rank)
        return scale * math.sqrt(observed / expected)


class _Problem:
    """The rows to fit. `triangle` is their least-squares factor under the prior weights alone."""

    def __init__(self, layout: Layout, block: Block) -> None:
        self.layout, self.block, self.y = layout, block, block.net_responses()[0]
        self.triangle = self.reweighted(None)

    def reweighted(self, weights: Floats | None) -> Triangle:
        return _reweighted(self.layout, self.block, weights)

    def residuals(self, estimates: Floats) -> Floats:
        return self.block.responses[0] - linear_predictor(self.layout, self.block, estimates)

    def refit(self, weights: Floats) -> tuple[Floats, Floats]:
        """The coefficients and the residuals when `weights` multiply the prior ones."""
        if self.block.size * self.layout.width <= _SMALL_DESIGN:
            # On orthonormal columns the normal equations are accurate, and much the quickest.
            inverse, basis, weighted_basis = self._orthonormal
            weighted = weighted_basis * weights
            factor, solution, failed = dposv(weighted.dot(basis), weighted.dot(self.y))
            if not failed and min(factor.diagonal().tolist()) > _LEAST_PIVOT:
                return inverse.dot(solution), self.y - basis.dot(solution)
        estimates = self.reweighted(weights).coefficients()[:, 0]
        return estimates, self.residuals(estimates)

    @cached_property
    def _orthonormal(self) -> tuple[Floats, Floats, Floats]:
        inverse = self.triangle.inverse
        basis = inverse.T @ design_matrix(self.layout, self.block).T
        return inverse, basis.T, basis * _or_ones(self.block.weights)


def _reweighted(layout: Layout, block: Block, weights: Floats | None) -> Triangle:
    """The least-squares factor when `weights` multiply the prior ones."""
    block = replace(block, weights=multiply(weights, block.weights))
    return reduce_rows(layout, block, RANK_TOLERANCE).unshifted()


def _iterate(
    problem: _Problem, estimates: Floats, settings: _Settings
) -> tuple[Floats, float, Floats, tuple[float, ...]]:
    """The coefficients, the scale, the last weights, and the change at each step."""
    residuals = settings.equalised(problem.residuals(estimates))
    least = _EXACT_FIT * dnrm2(settings.equalised(problem.y))
    scale, weights, changes = None, np.ones(len(residuals)), list[float]()
    for _ in range(settings.maxit):
        if not (scale := settings.next_scale(residuals, scale, len(estimates))):
            break  # Most rows are fitted exactly, and the rest are infinitely far out.
        weights = settings.weights(residuals / scale)
        estimates, raw = problem.refit(weights)
        before, residuals = residuals, settings.equalised(raw)
        changes.append(dnrm2(residuals - before) / max(dnrm2(before), least))
        if changes[-1] <= settings.acc:
            break
    return estimates, scale or 0.0, weights, tuple(changes)


def _start(problem: _Problem, init: object, w: object) -> Floats:
    """The coefficients from which the steps start."""
    width, size = problem.layout.width, problem.block.size
    if not isinstance(init, str):
        if len(start := as_floats("init", init)) != width or not np.isfinite(start).all():
            raise ArgumentError(f"'init' must be {width} finite coefficients")
        return start
    if match_choice("init", init, ("ls", "lts")) == "lts":
        raise ArgumentError('rlm() does not offer init="lts" in pylm; give starting coefficients')
    if w is None:
        return problem.triangle.coefficients()[:, 0]
    if not _are_weights(weights := as_floats("w", w), size):
        raise ArgumentError(f"'w' must be {size} finite weights, zero or more")
    return problem.refit(weights)[0]


def _are_weights(values: Floats, size: int) -> bool:
    return values.shape == (size,) and values.min() >= 0 and values.max() < math.inf


def _tuned_psi(given: Mapping[str, Any]) -> Psi:
    """The psi function, with the tuning constants that it takes."""
    psi: Psi = given["psi"]
    if not callable(given["psi"]):
        psi = _PSI_BY_NAME[match_choice("psi", str(psi).replace("_", "."), tuple(_PSI_BY_NAME))]
    tuning = {name: given[name] for name in "kabc" if given[name] is not None}
    if not tuning and psi in _PSI_BY_NAME.values():
        return psi
    try:
        signature = inspect.signature(psi)
        taken = {name: value for name, value in tuning.items() if name in signature.parameters}
        signature.bind(0.0, deriv=0, **taken)
    except (TypeError, ValueError) as error:
        cause = f"'psi' must be a function psi(u, deriv=0), as psi_huber is: {error}"
        raise ArgumentError(cause) from None
    if len(taken) < len(tuning):
        warn("some of ... do not match")
    return partial(psi, **taken)


def _or_ones(weights: Floats | None) -> Floats | float:
    return 1.0 if weights is None else weights


@dataclass(frozen=True, eq=False, repr=False)
class RobustSummary(FitSummary):
    """MASS's ``summary.rlm``. `root` times its transpose is the unscaled covariance."""

    field_names = "correlation cov_unscaled df residuals sigma stddev terms"
    fit: RobustModel
    root: Floats
    shows_correlation: bool

    @property
    def terms(self) -> Terms:
        return self.fit.terms

    @property
    def sigma(self) -> float:
        return self.fit.s

    @property
    def stddev(self) -> float:
        return self.fit.residual_scale

    @property
    def df(self) -> Floats:
        """The rank, the residual degrees of freedom and the number of columns."""
        return np.array([self.fit.rank, self.fit.settings.size - self.fit.rank, self.fit.rank])

    @property
    def residuals(self) -> pd.Series[float]:
        return self.fit.wresid

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        return self._products(self.root)

    @property
    def correlation(self) -> pd.DataFrame:
        return self._products(self.root / column_norms(self.root.T)[:, None])

    def _products(self, root: Floats) -> pd.DataFrame:
        return matrix_frame(root @ root.T, self.fit.coefficient_names, self.fit.coefficient_names)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits, df, residuals = report_digits(digits), self.df[1], self.residuals
        table, names = self.coefficients, self.fit.coefficient_names
        if df > 5:
            residuals = named_vector(np.quantile(residuals, QUARTILES), QUARTILE_NAMES)
        df_text = format_number(df) if self.fit.settings.has_case_weights else f"{df:.0f}"
        text = "".join([
            f"\nCall: {self.fit.call_text()}\nResiduals:\n",
            format_vector(residuals, digits) if df > 0 else "",
            f"\nCoefficients:\n{layout_matrix(_rounded(table, digits), names, _COLUMNS)}",
            f"\nResidual standard error: {format_number(float(signif(self.sigma, digits)))}",
            f" on {df_text} degrees of freedom\n",
            omission_line(self.fit),
        ])  # fmt: skip
        if self.shows_correlation and len(names) > 1:
            text += "\nCorrelation of Coefficients:\n"
            text += lower_triangle(_rounded(self.correlation, digits), names)
        return text


def _rounded(table: pd.DataFrame, decimals: int) -> Any:
    cells = format_numbers(r_round(table.to_numpy().ravel(), decimals), na="NaN")
    return np.reshape(cells, table.shape)
