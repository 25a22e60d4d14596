"""Negative binomial regression, in which θ is estimated with the coefficients."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_positive
from pylm.errors import DataError, held_warnings, warn
from pylm.fits.fit import Fit
from pylm.fits.front_end import fit_model
from pylm.fits.request import Request
from pylm.fits.summaries import of_the_fit
from pylm.floats import Floats
from pylm.inference.comparison.anova import chosen_test
from pylm.linalg.blocks import Rows
from pylm.linalg.layout import Layout
from pylm.models.glm.anova import anova_of_glm
from pylm.models.glm.control import read_control
from pylm.models.glm.families import negative_binomial
from pylm.models.glm.family import Family
from pylm.models.glm.irls import Control, Iterate, irls
from pylm.models.glm.link_objects import LinkLike
from pylm.models.glm.model import GeneralisedModel
from pylm.models.glm.summary import GeneralisedSummary, summarise_glm
from pylm.models.glm.theta import Counts, best_theta
from pylm.models.likelihood_ratios import Wording, likelihood_ratios
from pylm.printing.numbers import format_number, format_numbers, r_round
from pylm.syntax.calls import with_arguments
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.formulas import Formula
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms

_POISSON = "the counts vary no more than Poisson's, so theta is infinite"
_FAR = 1e6


def glm_nb(
    formula: str | Formula | Terms | Fit,
    data: object = None,
    weights: object = None,
    subset: object = None,
    na_action: object = None,
    start: ArrayLike | None = None,
    etastart: object = None,
    mustart: object = None,
    control: Mapping[str, float] | None = None,
    *,
    method: str = "glm.fit",
    model: bool = True,
    x: bool = False,
    y: bool = True,
    contrasts: Mapping[str, object] | None = None,
    offset: object = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
    init_theta: float | None = None,
    link: LinkLike = "log",
    scope: Mapping[str, object] | None = None,
) -> NegativeBinomialModel:
    """Fit counts whose variance is μ + μ²/θ, by maximum likelihood, as MASS's ``glm.nb`` does.

    The result is a `glm` at the estimated θ, and the verbs hold θ there. The exception is `anova`
    of several fits, which compares their likelihoods; its `test` is "Chisq", or False for none.

    Parameters
    ----------
    formula : str, Formula, Terms or fit
        The model, as for `lm`. An exposure may be in it, as ``offset(log(time))``.
    data, weights, subset, na_action, contrasts, offset, scope
        As for `glm`.
    start, etastart, mustart, method, model, x, y
        As for `glm`.
    control, epsilon, maxit, trace
        As for `glm`. `maxit` also limits the alternations between θ and the coefficients, and
        `trace` prints θ after each.
    init_theta : float, optional
        A starting value for θ. By default, the first fit is Poisson's.
    link : str, LinkObject or dict, default "log"
        A name such as "log", "sqrt" or "identity", or any other link that `make_link` describes.

    Returns
    -------
    NegativeBinomialModel
        It has the fields of `glm`, and these.

        theta, SE_theta
            θ and its standard error. If the counts vary no more than Poisson's, there is a warning,
            θ is infinite, and the fit is Poisson's.
        twologlik
            Twice the log-likelihood.
        th_warn
            The text of any warning about θ, or None.

    References
    ----------
    Lawless, J. F. (1987). Negative binomial and mixed Poisson regression. Canadian Journal of
    Statistics 15, 209-225.

    Venables, W. N. and Ripley, B. D. (2002). Modern Applied Statistics with S. Springer.

    Examples
    --------
    >>> fit = glm_nb("breaks ~ wool + tension", data=warpbreaks)
    >>> rprint(c(fit.theta, fit.SE_theta), digits=4)
    [1] 9.944 2.561
    """
    return fit_model(NegativeBinomialModel, glm_nb, locals())


@dataclass(frozen=True, eq=False, repr=False)
class NegativeBinomialModel(GeneralisedModel):
    """The result of `glm_nb`."""

    function = "glm_nb"
    field_names = "SE_theta th_warn theta twologlik"
    stored = {"standard error of theta": "SE_theta", "warning": "th_warn"}
    SE_theta: float
    th_warn: str | None

    @property
    def has_fixed_dispersion(self) -> bool:
        return True

    @classmethod
    def estimate(cls, request: Request) -> Self:
        given = request["init_theta"]
        theta = math.inf if given is None else checked_positive("init_theta", given)
        # It is only a start, and from further out the search would see only rounding error.
        theta, link = math.inf if theta > _FAR else max(theta, 1 / _FAR), request["link"]
        first, iterate = negative_binomial(theta, link), partial(_alternate, link)
        return request.fit(partial(cls.with_family, first, read_control(request), iterate=iterate))

    @property
    def theta(self) -> float:
        assert self.family.theta
        return self.family.theta

    @property
    def parameter_count(self) -> int:
        return self.rank + 1

    @property
    def twologlik(self) -> float:
        return 2 * self.parameter_count - self.aic

    @property
    def deviance_family(self) -> str:
        return "negative binomial with estimated theta"

    @property
    def call(self) -> Formula:
        """As in R, it ends with θ and the link. A link that was given comes before θ."""
        theta, link = format_number(self.theta, 10), self.family.link
        ending = {
            "init_theta": parse(theta),
            "link": parse(link if link.isidentifier() else f"`{link}`"),
        }
        written = {argument.name for argument in self.origin.call.arguments}
        if "link" in written and "init.theta" not in written:
            ending = dict(reversed(ending.items()))
        bare = with_arguments(self.origin.call, dict.fromkeys(ending), ())
        return Formula(replace(with_arguments(bare, ending, ()), function="glm.nb"))

    def call_text(self) -> str:
        return "\n".join(deparse_lines(self.call.expr))

    def own_summary(
        self, dispersion: float | None = 1, correlation: bool = False
    ) -> NegativeBinomialSummary:
        of_glm = summarise_glm(self, dispersion, correlation)
        return NegativeBinomialSummary(**vars(of_glm))

    def own_anova(self, *others: Self, test: str | bool = "Chisq") -> pd.DataFrame:  # type: ignore[override]
        if not others:
            warn("tests made without re-estimating 'theta'")
            return anova_of_glm(self, dispersion=1, test=test)
        return likelihood_ratios(
            (self, *others),
            Wording("Negative Binomial Models", "   df"),
            lambda fit: {
                "theta": fit.theta,
                "Resid. df": fit.df_residual,
                "   2 x log-lik.": fit.twologlik,
            },
            chosen_test(test, ("Chisq",)) != "none",
        )

    def own_extractAIC(self, scale: float, k: float) -> Floats:
        # As in R, this does not count theta.
        return np.array([self.rank, k * self.rank - self.twologlik])


def _alternate(
    link: LinkLike,
    layout: Layout,
    rows: Rows,
    family: Family,
    control: Control,
    start: Floats | None,
) -> dict[str, Any]:
    """Fit the coefficients and θ in turn. They are nearly independent, so few turns are needed."""
    counts, quiet = rows.reduce(Counts.of, Counts.merge), control._replace(trace=False)
    if not counts.values @ counts.weights:
        raise DataError("all the counts are zero, so theta cannot be estimated")
    if (counts.values != np.rint(counts.values)).any():
        warn("non-integer counts in a negative binomial glm")
    for turn in range(1, control.maxit + 1):
        with held_warnings():
            found = irls(layout, rows, family, quiet, start)
        start, before = np.nan_to_num(found.estimates), family.theta
        assert before
        theta = best_theta(layout, rows, counts, Iterate(family, start), before)
        family = negative_binomial(theta.value, link)
        if control.trace:
            print(f"Theta({turn}) = {theta.value:f}")
        # This is NaN where θ has just become infinite, so that there is another turn.
        change = 0.0 if theta.value == before else abs(theta.value - before) / theta.standard_error
        if change < control.epsilon:
            break
    problem, settled = None, change < math.sqrt(control.epsilon)
    if not (settled and theta.converged):
        problem = "alternation limit reached"
    elif theta.value == math.inf:
        problem = _POISSON
    if problem:
        warn(problem)
    last = irls(layout, rows, family, quiet, start)
    result = last._replace(converged=last.converged and settled)._asdict()
    return result | {"family": family, "SE_theta": theta.standard_error, "th_warn": problem}


@dataclass(frozen=True, eq=False, repr=False)
class NegativeBinomialSummary(GeneralisedSummary):
    """MASS's ``summary.negbin``."""

    field_names = "SE_theta theta twologlik"
    fit: NegativeBinomialModel

    theta = of_the_fit("theta", float)
    SE_theta = of_the_fit("SE_theta", float)
    twologlik = of_the_fit("twologlik", float)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        # The standard error shows three significant digits, and θ as many decimals.
        size = math.log10(self.SE_theta) if self.SE_theta > 0 else 0.0
        decimals = max(2 - math.floor(size), 0)
        theta, error, twologlik = (
            format_numbers(r_round([value], places), nsmall=places)[0]
            for value, places in (
                (self.theta, decimals), (self.SE_theta, decimals), (self.twologlik, 3)
            )
        )  # fmt: skip
        problem = f"Warning while fitting theta: {self.fit.th_warn} \n" * bool(self.fit.th_warn)
        return (
            f"{super().render(digits, signif_stars)}\n              Theta:  {theta} \n"
            f"          Std. Err.:  {error} \n{problem}\n 2 x log-likelihood:  {twologlik} \n"
        )
