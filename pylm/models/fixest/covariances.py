"""fixest's covariances, and its small-sample corrections.

References
----------
Bergé, L. (2018). Efficient estimation of maximum likelihood models with multiple fixed-effects: the
    R package FENmlm. CREA Discussion Paper 2018-13.
Cameron, A. C. and Miller, D. L. (2015). A practitioner's guide to cluster-robust inference. Journal
    of Human Resources 50, 317-372.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, checked_positive, checked_settings
from pylm.design.groupings import crossed, grouping_of, inclusion_exclusion, is_nested
from pylm.errors import ArgumentError, DataError, FitError, match_choice, warn
from pylm.fits.covariance import Covariance
from pylm.floats import Floats
from pylm.inference.side_variables import side_values
from pylm.inference.uncertainty.covariance import chosen_covariance
from pylm.linalg.absorption import Grouping
from pylm.linalg.cluster_leverage import FULL_LEVERAGE
from pylm.linalg.scores import Scores, semidefinite
from pylm.models.fixest.formula import grouped_variables
from pylm.printing.text import counted
from pylm.syntax.deparse import coefficient_label
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.parser import parse
from pylm.syntax.terms import sides
from pylm.syntax.tree import Expr, Name, Unary

if TYPE_CHECKING:
    from pylm.models.fixest.model import AbsorbedFit

_ALIASES = {"standard": "iid", "normal": "iid", "const": "iid", "white": "hetero", "hc1": "hetero"}
_WAYS = ("cluster", "twoway", "threeway", "fourway")
_KINDS = ("iid", "hetero", "hc0", "hc2", "hc3", *_WAYS)
_KINDS_IN_WORDS = '"iid", "hetero", "HC0" to "HC3", "cluster", "twoway" or clusters, as in "~firm"'
_OLDER_NAMES = {
    "adj": "K_adj",
    "fixef_K": "K_fixef",
    "fixef_force_exact": "K_exact",
    "cluster_adj": "G_adj",
    "cluster_df": "G_df",
}
#: The label of the covariance of a fit that has as many parameters as rows.
NOT_AVAILABLE = "NA (not-available)"


class Corrections(NamedTuple):
    K_adj: bool = True
    K_fixef: str = "nonnested"
    K_exact: bool = False
    G_adj: bool = True
    G_df: str = "min"
    t_df: str | float = "min"


def ssc(
    K_adj: bool = True,
    K_fixef: str = "nonnested",
    K_exact: bool = False,
    G_adj: bool = True,
    G_df: str = "min",
    t_df: str | float = "min",
    **older: Any,
) -> dict[str, Any]:
    """The small-sample corrections of `feols` and `fepois`, for their argument `ssc`.

    Parameters
    ----------
    K_adj : bool, default True
        Whether to multiply the covariance by (n − 1) / (n − K), for K parameters. For "hetero"
        the factor is n / (n − K).
    K_fixef : {"nonnested", "none", "full"}
        Which fixed effects count in K: those that are not nested in a clustering, none, or all.
    K_exact : bool, default False
        Whether to count one reference level for each group of effects that shares no rows with the
        rest, as `fixef` does. By default each effect after the first has just one.
    G_adj : bool, default True
        Whether to multiply a clustered covariance by G / (G − 1), for G clusters.
    G_df : {"min", "conventional"}
        With several clusterings, whether G is the smallest, or each term has its own.
    t_df : {"min", "conventional"} or float
        The degrees of freedom of t tests with clusters: the smallest G − 1, or n − K, or a number.
    **older
        The names that fixest had before version 0.13, and still takes: `adj`, `fixef_K` (whose
        "nested" is now "nonnested"), `fixef_force_exact`, `cluster_adj` and `cluster_df`.

    Returns
    -------
    dict
        The settings, by name.

    Examples
    --------
    >>> plain = ssc(K_adj=False, G_adj=False)
    >>> rprint(feols("weight ~ Time | Chick", ChickWeight, "~Chick", ssc=plain).se)
         Time
    0.522051
    """
    given = Corrections(K_adj, K_fixef, K_exact, G_adj, G_df, t_df)._asdict()
    for name, value in checked_settings("ssc", older, [*_OLDER_NAMES]).items():
        is_renamed = isinstance(value, str) and value == "nested"
        given[_OLDER_NAMES[name]] = "nonnested" if is_renamed else value
    return _corrections(given)._asdict()


def _corrections(given: object) -> Corrections:
    if given is None:
        return Corrections()
    asked = Corrections(**checked_settings("ssc", given, Corrections._fields))
    either = ("min", "conventional")
    return Corrections(
        checked_flag("K_adj", asked.K_adj),
        match_choice("K_fixef", asked.K_fixef, ("nonnested", "none", "full")),
        checked_flag("K_exact", asked.K_exact),
        checked_flag("G_adj", asked.G_adj),
        match_choice("G_df", asked.G_df, either),
        match_choice("t_df", asked.t_df, either)
        if isinstance(asked.t_df, str)
        else checked_positive("t_df", asked.t_df),
    )


def refuse_both_names(vcov: object) -> None:
    """For a call that gives `se`."""
    if vcov is not None:
        raise ArgumentError("give either 'vcov' or 'se', its older name, not both")


def named_clusters(vcov: object, cluster: object) -> dict[str, tuple[Expr, ...]]:
    """The clusters, if they are given by a formula or by the names of columns."""
    if isinstance(cluster, list | tuple) and 0 < len(cluster) <= len(_WAYS):
        if all(isinstance(name, str) for name in cluster):
            return {k: v for name in cluster for k, v in named_clusters(None, name).items()}
    elif isinstance(cluster, str) and "~" not in cluster:
        return grouped_variables(parse(cluster))
    given = vcov if cluster is None else cluster
    if not isinstance(given, str | Formula) or "~" not in (text := formula_text(given)):
        return {}
    kind, right = sides(parse(text))
    if kind is not None and not (isinstance(kind, Name) and kind.name in _WAYS):
        raise ArgumentError(
            f"'{text}' is not offered; the formula must be of clusters, as in ~firm"
        )
    if not (variables := grouped_variables(right)):
        raise ArgumentError(f"'{text}' names no clusters")
    return variables


class CovarianceArguments(NamedTuple):
    """As the user gave them. `options` are for a `vcov` that is a function."""

    vcov: Any = None
    cluster: object = None
    ssc: object = None
    options: Mapping[str, Any] = {}

    @property
    def is_custom(self) -> bool:
        """Whether the covariance is a matrix or a function's, and not one of fixest's."""
        return bool(self.options) or not isinstance(self.vcov, str | Formula | None)


def covariance_of(
    fit: AbsorbedFit, arguments: CovarianceArguments, scores: Scores | None = None
) -> tuple[Covariance, int]:
    """The covariance that the `arguments` ask for, and how many effects it counts.

    It is that of the fit's estimates, or else of those that have these `scores`.
    """
    root = fit.bread_root if scores is None else scores.root
    vcov, cluster, corrections, options = arguments
    rules, named = _corrections(corrections), named_clusters(vcov, cluster)
    if cluster is not None and not (vcov is None or (isinstance(vcov, str) and vcov in _WAYS)):
        raise ArgumentError("give either 'vcov' or 'cluster', not both")
    if arguments.is_custom:
        matrix, _, test_df = chosen_covariance(fit, vcov, **options)
        name = getattr(vcov, "__name__", "") if callable(vcov) else ""
        label = name if name.isidentifier() else "Custom"
        levels = _counted_levels(fit, rules, {})
        return Covariance(matrix, label, fit.wald_df(test_df)), levels
    kind, clusters = "cluster", {name: _grouping(fit, name, each) for name, each in named.items()}
    if cluster is not None and not named:
        clusters = _given_clusters(fit, cluster)
    if not clusters:
        kind = _kind("iid" if vcov is None else formula_text(vcov))
        clusters = _first_effects(fit, kind)
    levels = _counted_levels(fit, rules, clusters)
    df = fit.nobs - len(fit.estimates) - levels
    if fit.nobs <= len(fit.estimates) + _counted_levels(fit, rules._replace(K_fixef="full"), {}):
        # The residuals may all be zero, which clusters would turn into errors of zero.
        return Covariance(np.full_like(root, np.nan), NOT_AVAILABLE, math.nan), levels
    if kind == "iid":
        root = root * (fit.plain_scale * math.sqrt(_ratio(fit.nobs - 1, df) ** rules.K_adj))
        return Covariance(root @ root.T, "IID", fit.wald_df(df)), levels
    scores = scores or fit.scores_and_bread()
    if clusters:
        return _clustered(fit, scores, clusters, rules, df), levels
    return _heteroskedastic(fit, scores, kind, rules, df), levels


def _kind(asked: str) -> str:
    try:
        return match_choice("vcov", _ALIASES.get(asked.lower(), asked.lower()), _KINDS)
    except ArgumentError:
        raise ArgumentError(f"'vcov' must be {_KINDS_IN_WORDS}, not '{asked}'") from None


def _first_effects(fit: AbsorbedFit, kind: str) -> dict[str, Grouping]:
    """The clusters of a kind such as "twoway"; none for the other kinds."""
    if len(fit.effects) < (ways := _WAYS.index(kind) + 1 if kind in _WAYS else 0):
        raise ArgumentError(
            f'vcov="{kind}" needs {counted(ways, "fixed effect")} to cluster by, but the model has'
            f' {len(fit.effects)}; name the clusters, as in vcov="~firm"'
        )
    return dict(list(fit.effects.items())[:ways])


def _grouping(fit: AbsorbedFit, name: str, variables: Sequence[Expr]) -> Grouping:
    if name in fit.effects:
        return fit.effects[name]
    groupings = []
    for variable, label in zip(variables, map(coefficient_label, variables), strict=True):
        if label in fit.frame.labels_in_use:
            value = fit.frame.value(label)
        else:
            [value] = side_values(fit, "cluster", Formula(Unary("~", variable)), None)
        groupings.append(grouping_of(value, label))
    return crossed(groupings)


def _given_clusters(fit: AbsorbedFit, cluster: object) -> dict[str, Grouping]:
    values = side_values(fit, "cluster", cluster, None)
    names = ["cluster"] if len(values) == 1 else [f"cluster {k + 1}" for k in range(len(values))]
    if isinstance(cluster, pd.DataFrame | Mapping):
        # Columns that share a name are still different clusterings.
        given = list(map(str, cluster.keys()))
        names = given if len(set(given)) == len(values) else names
    return {name: grouping_of(value, name) for name, value in zip(names, values, strict=True)}


def _counted_levels(fit: AbsorbedFit, rules: Corrections, clusters: Mapping[str, Grouping]) -> int:
    """How many effects count as parameters."""
    if not (effects := list(fit.effects.values())) or rules.K_fixef == "none":
        return 0
    references = sum(fit.fixed_effects.references.values()) if rules.K_exact else len(effects) - 1
    levels = sum(each.levels for each in effects) - references
    if rules.K_fixef == "nonnested":
        levels -= sum(each.levels - 1 for each in _nested(fit.effects, clusters))
    return max(levels, 1)


def _nested(effects: Mapping[str, Grouping], clusters: Mapping[str, Grouping]) -> list[Grouping]:
    """The effects that lie within a clustering.

    If each clustering is a variable among the effects, fixest goes by the names alone. So it misses
    firms within states in ``| firm + state``, though not in ``| firm``.
    """
    if all("^" not in name and each is effects.get(name) for name, each in clusters.items()):
        return [each for name, each in effects.items() if clusters.keys() & name.split("^")]
    outer = clusters.values()
    return [each for each in effects.values() if any(is_nested(each, other) for other in outer)]


def _ratio(count: int, df: int) -> float:
    return count / df if df > 0 else math.nan


def _heteroskedastic(
    fit: AbsorbedFit, scores: Scores, kind: str, rules: Corrections, df: int
) -> Covariance:
    if kind == "hetero":
        matrix = _sandwich(scores) * _ratio(fit.nobs, df) ** rules.K_adj
        return Covariance(matrix, "Heteroskedasticity-robust", fit.wald_df(df))
    if kind != "hc0":
        if ((hat := fit.leverages()) > FULL_LEVERAGE).any():
            raise FitError(f'{kind.upper()} is undefined, as some hat values are 1; use "hetero"')
        power = 0.5 if kind == "hc2" else 1.0
        scores = scores._replace(multipliers=scores.multipliers / (1 - hat) ** power)
    return Covariance(_sandwich(scores), kind.upper(), fit.wald_df(df))


def _clustered(
    fit: AbsorbedFit, scores: Scores, clusters: Mapping[str, Grouping], rules: Corrections, df: int
) -> Covariance:
    for name, grouping in clusters.items():
        if grouping.levels < 2:
            raise DataError(f"'{name}' puts all the rows in one cluster; it needs two or more")
    groupings = list(clusters.values())
    fewest = min(each.levels for each in groupings)
    matrix = np.zeros((len(scores.root),) * 2)
    for sign, grouping in inclusion_exclusion(groupings):
        count = fewest if rules.G_df == "min" else grouping.levels
        matrix += sign * (count / (count - 1)) ** rules.G_adj * _sandwich(scores, grouping)
    matrix *= _ratio(fit.nobs - 1, df) ** rules.K_adj
    if len(groupings) > 1:
        matrix = _without_negative_eigenvalues(matrix)
    test_df = {"min": fewest - 1, "conventional": df}.get(str(rules.t_df), rules.t_df)
    return Covariance(matrix, f"Clustered ({' & '.join(clusters)})", fit.wald_df(float(test_df)))


def _sandwich(scores: Scores, clusters: Grouping | None = None) -> Floats:
    if not len(scores.root):  # The model has effects alone.
        return scores.root
    return scores.covariance(None if clusters is None else clusters.codes)


def _without_negative_eigenvalues(matrix: Floats) -> Floats:
    """Cameron, Gelbach and Miller's (2011) repair of a covariance with several clusterings."""
    if not np.isfinite(matrix).all():
        return matrix
    # The units of the regressors must not decide whether rounding error counts as negative.
    sizes = np.sqrt(abs(matrix.diagonal()))
    if (
        not sizes.all()
        or np.linalg.eigvalsh(matrix / sizes / sizes[:, None]).min(initial=0) > -1e-9
    ):
        return matrix
    warn("The VCOV matrix is not positive definite and was 'fixed' (see ?vcov).")
    return semidefinite(matrix)
