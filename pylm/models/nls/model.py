"""Nonlinear least squares (Bates and Watts 1988)."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.design.frames import ModelFrame
from pylm.errors import ArgumentError, DataError, FitError, FormulaError, match_choice, warn
from pylm.fits.front_end import fit_model
from pylm.fits.linear import LeastSquaresFit
from pylm.fits.parametric import ParametricFit
from pylm.fits.request import Request
from pylm.floats import Floats
from pylm.inference.comparison.anova import VARIANCE_TITLE, comparison_table
from pylm.inference.comparison.comparable import check_comparable
from pylm.inference.comparison.deviance_tests import decreases, f_test
from pylm.inference.likelihood import LogLikelihood, normal_log_likelihood
from pylm.inference.tables.glance import glance_row
from pylm.inference.uncertainty.confint import Parm, as_profiled, interval_table
from pylm.linalg.scores import Scores
from pylm.linalg.triangle import Triangle
from pylm.models.nls.arguments import Control, read_bounds, read_control, read_start
from pylm.models.nls.formula import Model, read_model
from pylm.models.nls.linearisation import Problem
from pylm.models.nls.partially_linear import LINEAR_PREFIX, with_linear_parameters
from pylm.models.nls.profile import Profile
from pylm.models.nls.self_starting import SelfStart, written_out
from pylm.models.nls.solver import Convergence, Solver
from pylm.models.nls.summary import summarise_nls
from pylm.printing.anova_table import AnovaTable
from pylm.printing.labels import named_vector
from pylm.printing.numbers import format_number
from pylm.printing.report import report_digits
from pylm.printing.text import counted
from pylm.printing.vectors import format_vector
from pylm.results.pairing import unlabelled
from pylm.results.row_numbers import rows_index
from pylm.rlang.evaluator import replay
from pylm.rlang.plans import Plan
from pylm.rlang.python_data.tables import as_table
from pylm.rlang.values.coercion import as_numbers
from pylm.syntax.deparse import deparse_lines, variable_label
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms, from_sides, replace_dot, sides, variable_names
from pylm.syntax.tree import Expr, Number

ByParameter: TypeAlias = "Mapping[str, ArrayLike] | pd.Series[float]"


def nls(
    formula: str | Formula,
    data: object = None,
    start: ByParameter | None = None,
    control: Mapping[str, float] | None = None,
    algorithm: str = "default",
    trace: bool = False,
    subset: object = None,
    weights: object = None,
    na_action: object = None,
    model: bool = False,
    lower: ArrayLike | ByParameter | None = None,
    upper: ArrayLike | ByParameter | None = None,
    *,
    scope: Mapping[str, object] | None = None,
) -> NonlinearModel:
    """Fit a nonlinear model by least squares.

    The search takes Gauss-Newton steps, as R's does. If they fail, a trust-region method takes
    over, and the printed fit says so.

    Parameters
    ----------
    formula : str or Formula
        ``y ~ curve``, where the curve is arithmetic in variables and parameters, or ``~ residual``.
    data : DataFrame or dict, optional
        The variables. Those that are not here are taken from the caller, as are functions.
    start : dict or Series, optional
        The starting value of each parameter, which may be a vector. R's self-starting curves, such
        as ``SSlogis``, ``SSgompertz`` and ``SSmicmen``, find their own. Otherwise, without `start`,
        every unknown name starts at 1, with a warning.
    control : dict, optional
        The settings of R's ``nls.control``: ``maxiter`` (50); ``tol`` (1e-5), for the relative
        offset; ``minFactor`` (1/1024), the smallest share of a step to try; ``warnOnly``, to return
        a fit that has not converged; ``scaleOffset``, for data that fit exactly; ``nDcentral``, for
        central differences; and ``printEval``, to print each evaluation.
    algorithm : str, default "default"
        "port" allows bounds, and solves to full precision. With "plinear" the curve is one column,
        or several as in ``cbind(1, exp(-k * x))``, and each gets a linear parameter, ``.lin``, that
        needs no starting value.
    trace : bool, default False
        Whether to print each iteration.
    subset, weights : str or array_like, optional
        The rows to use and their weights, as for `lm`.
    na_action : function or str, optional
        What to do with incomplete rows, as for `lm`.
    model : bool
        This has no effect.
    lower, upper : float, array_like, dict or Series, optional
        Bounds for "port": one for all parameters, one for each, or some by name. Equal bounds hold
        a parameter fixed.
    scope : dict, optional
        Variables to use in place of the caller's.

    Returns
    -------
    NonlinearModel
        coefficients
            The estimates, by name.
        residuals, fitted_values
            A value for each row, with the index of the data. The residuals are not weighted.
        deviance, df_residual
            The weighted residual sum of squares and its degrees of freedom.
        convInfo
            How the search ended: `isConv`, `finIter`, `finTol`, `stopCode`, `stopMessage`, and
            `fallback`, which says why the trust-region method took over, if it did.
        control
            The settings that were used.
        call, formula, na_action
            As for `lm`.

    References
    ----------
    Bates, D. M. and Watts, D. G. (1988). Nonlinear Regression Analysis and Its Applications. Wiley.

    Examples
    --------
    >>> nls("rate ~ Vm * conc/(K + conc)", data=Puromycin, start=dict(Vm=200, K=0.05))
    Nonlinear regression model
      model: rate ~ Vm * conc/(K + conc)
       data: Puromycin
           Vm         K
    190.80633   0.06039
     residual sum-of-squares: 7277
    <BLANKLINE>
    Number of iterations to convergence: 6
    Achieved convergence tolerance: 2.5...e-06
    """
    return fit_model(NonlinearModel, nls, locals())


@dataclass(frozen=True, eq=False, repr=False)
class NonlinearModel(ParametricFit):
    """The result of `nls`. `triangle` is the R of the Jacobian at the `estimates`.

    `response` and `means` are the observed and the fitted values of the rows in use.
    """

    function = "nls"
    field_names = "control convInfo deviance fitted_values residuals"
    stored = {
        **{name: name for name in ("model", "deviance", "convInfo")},
        **{name: name for name in ("control", "algorithm", "bounds")},
        "formula": "equation",
        "qr": "triangle",
        "y": "response",
        "fitted values": "means",
    }
    frame: ModelFrame
    equation: Expr
    model: Model
    triangle: Triangle
    response: Floats
    means: Floats
    deviance: float
    convInfo: Convergence
    control: Control
    algorithm: str
    bounds: Floats | None

    @classmethod
    def estimate(cls, request: Request) -> Self:
        left, right = sides(parse(formula_text(request["formula"])))
        equation = from_sides(left := left or Number(0.0), right)
        algorithm = match_choice("algorithm", request["algorithm"], ("default", "plinear", "port"))
        control = read_control(request["control"])
        given, environment = request["start"], request.environment
        self_start = SelfStart.of(right, environment) if given is None else None
        if self_start and algorithm == "plinear":
            raise ArgumentError(
                """a self-starting curve has its own linear parameters; drop "plinear\""""
            )
        named_in_call = self_start.names(environment) if self_start else []
        if given is None:
            given = dict.fromkeys(named_in_call or _guessed_parameters(equation, request), 1.0)
        parameters, start = read_start(given)
        model, frame = read_model(request, left, written_out(right, environment), parameters)
        if algorithm == "plinear":
            model = with_linear_parameters(model, start)
        linear, parameters = len(model.parameters.names) - len(start), model.parameters
        start = np.append(start, np.ones(linear))
        if frame.observations < len(start):
            rows = counted(frame.observations, "row")
            raise DataError(f"{len(start)} parameters cannot be estimated from {rows}")
        response = model.response()
        if not np.isfinite(response).all():
            raise DataError(f"the response {Formula(left)} has NaN or infinite values")
        if self_start and named_in_call:
            start = self_start.start(model, response)
        bounds = read_bounds(request["lower"], request["upper"], parameters, start)
        if bounds is not None and algorithm != "port":
            raise ArgumentError("'lower' and 'upper' need algorithm=\"port\"")
        problem = Problem(model.curve(bounds), response, frame.weights, bounds)
        port, trace = algorithm == "port", bool(request["trace"])
        solver = Solver(problem, start, parameters.names, control, port, trace, linear)
        end, convergence = solver.solve()
        with np.errstate(all="ignore"):
            means = np.broadcast_to(problem.curve.at(end.point), len(response))
        return cls(
            request.origin(),
            frame,
            end.point,
            equation,
            model,
            end.triangle,
            response,
            means,
            end.deviance,
            convergence,
            control,
            algorithm,
            bounds,
        )

    @property
    def formula(self) -> Formula:
        return Formula(self.equation, self.origin.bindings)

    @property
    def terms(self) -> Terms:
        raise ArgumentError("a fit from nls() has no terms: its formula is arithmetic")

    def updated_formula(self, change: Expr) -> Expr:
        """The formula is arithmetic, so it is not expanded into terms."""
        (old_left, old_right), (left, right) = sides(self.equation), sides(change)
        assert old_left is not None
        left = old_left if left is None else replace_dot(left, old_left)
        return from_sides(left, replace_dot(right, old_right))

    @property
    def coefficient_names(self) -> Sequence[str]:
        return self.model.parameters.names

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.frame.by_row(self.means.copy())

    @property
    def residuals(self) -> pd.Series[float]:
        return self.frame.by_row(self.response - self.means)

    @property
    def weighted_residuals(self) -> Floats:
        raw, weights = self.response - self.means, self.frame.weights
        return raw if weights is None else raw * np.sqrt(weights)

    def response_and_weights(self) -> Callable[[ModelFrame], tuple[Floats, Floats | None]]:
        return lambda frame: (self.response, frame.weights)

    @property
    def residual_scale(self) -> float:
        return math.sqrt(self.deviance / self.df_residual) if self.df_residual else math.nan

    def covariance_root(self) -> Floats:
        return self.triangle.padded(self.triangle.inverse)

    @property
    def standard_errors(self) -> Floats:
        return self.triangle.padded(self.triangle.standard_errors(self.residual_scale))

    def scores_and_bread(self) -> Scores:
        rows = self.problem().jacobian_and_residuals(self.estimates)
        root = np.nan_to_num(self.covariance_root())
        return Scores.of_columns(rows[:-1] * rows[-1], root, self.frame.weights)

    @cached_property
    def plan(self) -> Plan:
        """The steps that compute the fitted curve on new rows."""
        value, plan = self.model.evaluated(self.estimates)
        self._check_unchanged(as_numbers(value))
        return plan

    def problem(self) -> Problem:
        """The problem that was solved."""
        curve = self.model.curve(self.bounds)
        with np.errstate(all="ignore"):
            self._check_unchanged(curve.at(self.estimates))
        return Problem(curve, self.response, self.frame.weights, self.bounds)

    def _check_unchanged(self, means: Floats) -> None:
        if not np.allclose(means, self.means, rtol=0, atol=1e-9 * np.abs(self.means).max()):
            raise FormulaError(
                "the model no longer gives the fitted values: a function in it uses something"
                " that has changed since the fit"
            )

    def convergence_text(self, digits: int) -> str:
        """How the search ended, as both the fit and its summary tell it."""
        info = self.convInfo
        if self.algorithm == "port":
            lines = [f'Algorithm "port", convergence message: {info.stopMessage}']
        else:
            end = "to convergence" if info.isConv else "till stop"
            lines = [
                f"Number of iterations {end}: {info.finIter} ",
                f"Achieved convergence tolerance: {format_number(info.finTol, digits)}",
            ]
        if not info.isConv:
            lines.append(f"Reason stopped: {info.stopMessage}")
        if info.fallback:
            lines += [f"Solved by a trust-region method, as Gauss-Newton failed: {info.fallback}"]
        return "\n" + "\n".join(lines) + "\n"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = report_digits(digits)
        written = {argument.name: argument.value for argument in self.origin.call.arguments}
        data = "".join(deparse_lines(written.get("data") or parse("parent.frame()")))
        weights = self.frame.weights
        weighted = "weighted " if weights is not None and np.ptp(weights) else ""
        return (
            f"Nonlinear regression model\n  model: {''.join(deparse_lines(self.equation))}\n"
            f"   data: {data}\n{format_vector(self.coefficients, digits)}"
            f" {weighted}residual sum-of-squares: {format_number(self.deviance, digits)}\n"
            f"{self.convergence_text(digits)}"
        )

    own_summary = summarise_nls

    def own_sigma(self) -> float:
        return self.residual_scale

    def own_residuals(self, type: str = "response") -> pd.Series[float]:
        if match_choice("type", type, ("response", "pearson")) == "response":
            return self.residuals
        with np.errstate(invalid="ignore"):
            return self.frame.by_row(self.weighted_residuals / self.residual_scale)

    def own_logLik(self) -> LogLikelihood:
        value = normal_log_likelihood(self, self.deviance, self.nobs)
        return LogLikelihood(value, len(self.estimates) + 1, self.nobs)

    def own_predict(self, newdata: object) -> pd.Series[float]:
        if newdata is None:
            return self.fitted_values
        table = as_table(newdata, "newdata")
        means = np.broadcast_to(as_numbers(replay(self.plan, table)), len(table))
        return named_vector(means.copy(), rows_index(unlabelled(table.index)))

    def own_confint(self, parm: Parm, level: float) -> pd.DataFrame | pd.Series[float]:
        if not (info := self.convInfo).isConv:
            raise FitError(f"a fit that did not converge has no profile: {info.stopMessage}")
        names = self.coefficient_names
        if parm is None and self.algorithm == "plinear":
            parm = [name for name in names if not name.startswith(LINEAR_PREFIX)]
        table = interval_table(names, parm, level, lambda j: Profile(self, j).interval(level))
        return as_profiled(table, level, "%")

    def own_anova(self, *others: Self | LeastSquaresFit) -> AnovaTable:
        """Unlike that of `lm`, each test takes its variance from the larger of its two models."""
        if not others or not all(isinstance(each, type(self) | LeastSquaresFit) for each in others):
            raise ArgumentError("anova() compares a fit from nls() with others from nls() or lm()")
        check_comparable(fits := (self, *others))
        df, squares = np.array([(each.df_residual, each.deviance) for each in fits]).T
        decrease = np.where(decreases(df) == 0, 0.0, decreases(squares))
        larger = np.arange(len(fits)) - (decreases(df) < 0)
        with np.errstate(all="ignore"):
            statistic, p = f_test(decrease, decreases(df), squares[larger] / df[larger], df[larger])
        columns = {"Res.Df": df, "Res.Sum Sq": squares, "Df": decreases(df), "Sum Sq": decrease}
        columns |= {"F value": statistic, "Pr(>F)": p}
        return comparison_table(VARIANCE_TITLE, fits, columns, variable_label)

    def own_glance(self) -> pd.DataFrame:
        info = self.convInfo
        return glance_row(
            self, {"sigma": self.residual_scale, "isConv": info.isConv, "finTol": info.finTol}
        )


def _guessed_parameters(equation: Expr, request: Request) -> list[str]:
    """Without `start`, the names that are neither data nor the caller's are the parameters."""
    names = [name for name in variable_names(equation) if not request.environment.has(name)]
    if not names:
        raise ArgumentError("no starting values supplied: name the parameters in 'start'")
    listed = ", ".join(f"‘{name}’" for name in names)
    warn(
        f"No starting values specified for some parameters.\nInitializing {listed} to '1.'.\n"
        "Consider specifying 'start' or using a selfStart model"
    )
    return names
