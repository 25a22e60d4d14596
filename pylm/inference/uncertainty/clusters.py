"""`vcovCL`: sandwich covariances that allow for correlation within clusters of rows."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pylm.design.groupings import grouping_of, inclusion_exclusion, numbered
from pylm.errors import ArgumentError, DataError, FitError, match_choice
from pylm.fits.fit import Fit
from pylm.fits.linear import LeastSquaresFit
from pylm.floats import Floats
from pylm.inference.side_variables import named_values, side_frame, side_values
from pylm.inference.uncertainty.sandwich import labelled, scores_of, small_sample_factor
from pylm.linalg.absorption import Grouping
from pylm.linalg.blocks import Integers
from pylm.linalg.cluster_leverage import corrected_by_cluster
from pylm.linalg.coded_scores import sandwich_covariance
from pylm.linalg.panels import map_panels
from pylm.linalg.scores import Scores, semidefinite
from pylm.syntax.formulas import Formula, formula_text

_LEVERAGE_POWERS = {"HC2": 0.5, "HC3": 1.0}


def vcovCL(
    fit: Fit,
    cluster: object = None,
    type: str | None = None,
    *,
    fix: bool = False,
    cadjust: bool = True,
    multi0: bool = False,
    data: object = None,
) -> pd.DataFrame:
    """The cluster-robust covariance matrix of the coefficients.

    Parameters
    ----------
    fit : fitted model
        Any fit that `sandwich` takes.
    cluster : str, array_like or DataFrame, optional
        The clusters: a formula such as "~firm", an array, or a table of arrays. Several variables,
        as in "~firm + year", cluster in several ways at once. An array has a value for each row of
        the data, or for each fitted row. By default each row is a cluster.
    type : {"HC0", "HC1", "HC2", "HC3"}, optional
        "HC1" multiplies by (n − 1) / (n − p). It is the default for `lm` of one response, and "HC0"
        otherwise. "HC2" and "HC3", for `lm` and `glm`, correct each cluster's residuals for its
        leverage and multiply by (G − 1) / G. They are safer with few clusters.
    fix : bool, default False
        Whether to set negative eigenvalues to zero. Clustering in several ways can produce them.
    cadjust : bool, default True
        Whether to multiply by G / (G − 1), for G clusters.
    multi0 : bool, default False
        Whether the term for the intersection of several clusterings takes each row as a cluster,
        without `cadjust` or the factor of "HC1".
    data : DataFrame, optional
        Where to find the variables of a `cluster` formula. By default, in the fit's own data.

    Returns
    -------
    pandas.DataFrame
        A row and a column for each coefficient that is not aliased. Any `vcov=` takes it.

    References
    ----------
    Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression
        with multi-stage samples. Survey Methodology 28, 169-181.
    Cameron, A. C., Gelbach, J. B. and Miller, D. L. (2011). Robust inference with multiway
        clustering. Journal of Business & Economic Statistics 29, 238-249.

    Examples
    --------
    >>> rprint(vcovCL(lm("weight ~ Time", data=ChickWeight), "~Chick"), digits=4)
                (Intercept)    Time
    (Intercept)       4.297 -0.9450
    Time             -0.945  0.2812
    """
    model, scores = scores_of(fit, "vcovCL")
    kind = model.cluster_type if type is None else "HC0" if str(type) == "HC" else type
    kind = match_choice("type", kind, ("HC0", "HC1", *_LEVERAGE_POWERS))
    label, clusterings = _clusterings(fit, scores, cluster, data)
    terms = [(sign, each, kind, cadjust) for sign, each in inclusion_exclusion(clusterings)]
    if multi0 and len(terms) > 1:
        terms[-1] = terms[-1][0], _each_row(scores), "HC0" if kind == "HC1" else kind, False
    covariance = np.zeros((len(scores.root),) * 2)
    for sign, grouping, correction, adjusts in terms:
        covariance += sign * _one_way(fit, scores, grouping, correction, adjusts)
    label += f", {kind}" * (kind != model.cluster_type)
    return labelled(model, semidefinite(covariance) if fix else covariance, label)


def _clusterings(
    fit: Fit, scores: Scores, cluster: object, data: object
) -> tuple[str, list[Grouping]]:
    """What a report calls the clusters, and each way of clustering the rows."""
    if cluster is None:
        return "clustered by row", [_each_row(scores)]
    label = "clustered"
    if isinstance(cluster, str | Formula):
        # In fixest, a left side such as DK or NW asks for another estimator.
        if (text := formula_text(cluster)).rpartition("~")[0].strip() not in ("", "cluster"):
            raise ArgumentError(f"'{text}' has a left side; clusters are written as in \"~firm\"")
        frame = side_frame(fit, "cluster", cluster, data)
        variables = named_values("cluster", frame)
        if crossed := [term for term in frame.terms.terms if len(term) > 1]:
            cells = [frame.terms.labels[variable] for variable in crossed[0]]
            raise ArgumentError(
                f"'{text}' is ambiguous: write ~{' + '.join(cells)} to cluster in each way, as R"
                f" does, or ~interaction({', '.join(cells)}) for one cluster in each cell"
            )
        label, values = f"clustered by {' + '.join(variables)}", list(variables.values())
    else:
        values = side_values(fit, "cluster", cluster, data)
    return label, [grouping_of(value, "cluster") for value in values]


def _each_row(scores: Scores) -> Grouping:
    return numbered(np.arange(scores.block.size))


def _one_way(fit: Fit, scores: Scores, grouping: Grouping, kind: str, cadjust: bool) -> Floats:
    codes, count = grouping.codes, grouping.levels
    if scores.weights is not None:
        count = int(np.count_nonzero(np.bincount(codes, scores.weights)))
    if count < 2:
        raise DataError("'cluster' puts all the rows in one cluster; it needs two or more")
    factor = count / (count - 1) if cadjust else 1.0
    if kind == "HC1":
        factor *= small_sample_factor(scores, less=1)
    elif kind in _LEVERAGE_POWERS:
        factor *= (count - 1) / count
        scores = _corrected(fit, scores, codes, kind)
    return factor * sandwich_covariance(scores, None if count == len(codes) else codes)


def _corrected(fit: Fit, scores: Scores, codes: Integers, kind: str) -> Scores:
    """As in R, each cluster's weighted residuals are multiplied by a power of I − X(XᵀWX)⁻¹XᵀW."""
    if not isinstance(single := fit.members[0], LeastSquaresFit):
        raise ArgumentError(f'clustered {kind} does not apply to {fit.description}; use "HC1"')
    root, weights = single.covariance_root(), single.working_weights
    roots = np.ones(len(codes)) if weights is None else np.sqrt(weights)
    basis = map_panels(scores.layout, scores.block, lambda panel: panel.times(root)) * roots
    values = scores.multipliers * roots
    if (corrected := corrected_by_cluster(values, basis.T, codes, _LEVERAGE_POWERS[kind])) is None:
        raise FitError(
            f"clustered {kind} is undefined, because one cluster alone determines a coefficient,"
            ' as when the clusters have dummies; use type="HC1"'
        )
    return scores._replace(multipliers=corrected / np.where(roots > 0, roots, np.inf))
