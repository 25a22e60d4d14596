"""`boot_ci`: confidence intervals from the replicates of a bootstrap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_level, one_number, positions_of
from pylm.errors import ArgumentError, match_choice, warn
from pylm.floats import Floats, as_floats
from pylm.inference.calls import users_call
from pylm.inference.resampling.influence import influence_values
from pylm.inference.resampling.interval_report import KINDS, BootstrapIntervals
from pylm.inference.resampling.limits import (
    METHODS,
    Estimate,
    Limits,
    Transform,
    applied,
    bca_limits,
    tails_of,
)
from pylm.inference.resampling.replicates import Bootstrap
from pylm.printing.labels import named_vector


def boot_ci(
    boot_out: Bootstrap,
    conf: ArrayLike = 0.95,
    type: str | Sequence[str] = "all",
    index: ArrayLike | None = None,
    var_t0: float | None = None,
    var_t: ArrayLike | None = None,
    t0: float | None = None,
    t: ArrayLike | None = None,
    L: ArrayLike | None = None,
    h: Transform | None = None,
    hdot: Transform | None = None,
    hinv: Transform | None = None,
    **arguments: Any,
) -> BootstrapIntervals:
    """Confidence intervals from a bootstrap.

    Parameters
    ----------
    boot_out : Bootstrap
        The result of `boot`. Replicates that are not finite are left out.
    conf : float or array_like, default 0.95
        The confidence levels.
    type : str or list of str, default "all"
        Any of "norm", "basic", "stud", "perc" and "bca".
    index : int, str or list, optional
        The number, from 1, or the name of the value of interest, and perhaps then that of its
        variance. As in R the default is ``[1, 2]``, so give it if the second value is no variance.
        For the bootstrap of a fit the default is 1.
    var_t0, var_t : optional
        The variance of the estimate and of each replicate. A studentised interval needs both, from
        here or from `index`. The normal one takes `var_t0` if it is given here.
    t0, t : optional
        An estimate and its replicates, to use in place of those in `boot_out`.
    L : array_like, optional
        Each row's influence on the estimate, for a BCa interval. By default it is estimated.
    h, hdot, hinv : function, optional
        A transformation on whose scale the intervals are found, its derivative, and the function
        that takes their ends back. Each takes an array.
    **arguments
        Further arguments for the statistic. Those that `boot` was given need not be repeated.

    Returns
    -------
    BootstrapIntervals
        normal
            A row for each level, with the level and the two ends; None if it was not asked for.
        basic, student, percent, bca
            The same, with the ranks of the two replicates that were used before the ends.
        R, t0, call
            The number of finite replicates, the estimate and the call.

    References
    ----------
    Davison, A. C. and Hinkley, D. V. (1997). Bootstrap Methods and Their Application. Cambridge
        University Press.
    Efron, B. (1987). Better bootstrap confidence intervals. Journal of the American Statistical
        Association 82, 171-185.

    Examples
    --------
    >>> set_seed(1)
    >>> b = boot(mtcars["mpg"], lambda x, i: mean(x.iloc[i - 1]), R=199)
    >>> rprint(boot_ci(b, type="bca").bca)
         conf
    [1,] 0.95 5.11 195.11 18.17812 22.17261
    """
    call = users_call(boot_ci, locals(), arguments)
    if not isinstance(boot_out, Bootstrap):
        raise ArgumentError("'boot_out' must be the result of boot()")
    _check_repeated(boot_out, arguments)
    if not all(each is None or callable(each) for each in (h, hdot, hinv)):
        raise ArgumentError("'h', 'hdot' and 'hinv' must be functions")
    levels = np.array([checked_level(each, "conf") for each in as_floats("conf", conf).tolist()])
    asked = {match_choice("type", each, (*KINDS, "all")) for each in np.array(type, object).flat}
    kinds = [kind for kind in KINDS if kind in asked or "all" in asked]
    place, *variance = _places(boot_out, index)
    plain = _chosen_estimate(boot_out, place, variance if t is None else (), t0, t, var_t0, var_t)
    if "stud" in kinds and (plain.variance is None or plain.variances is None):
        kinds.remove("stud")
        if not kinds:
            raise ArgumentError("bootstrap variances needed for studentized intervals; see 'index'")
        if "stud" in asked or not boot_out.is_of_fit:
            warn("bootstrap variances needed for studentized intervals")
    if not (kinds and len(levels)):
        raise ArgumentError("'type' and 'conf' must each have at least one value")
    if h and not hdot and ("stud" in kinds or ("norm" in kinds and var_t0 is not None)):
        raise ArgumentError("'hdot', the derivative of 'h', is needed to transform the variance")
    estimate = plain.transformed(h, hdot).finite()

    tails, limits = tails_of(levels), {}
    for kind in kinds:
        if kind == "bca":
            given = None if t is None else plain.replicates
            values = influence_values(boot_out, place, given) if L is None else as_floats("L", L)
            if boot_out.resampled and len(values) != (size := boot_out.resampled.size):
                raise ArgumentError(f"'L' must be of length {size}, not {len(values)}")
            ends, ranks = bca_limits(plain.finite(), tails, values)
            found = Limits(applied(h, ends), ranks)
        elif kind == "norm" and var_t0 is None:
            found = METHODS[kind](estimate._replace(variance=None), tails)
        else:
            found = METHODS[kind](estimate, tails)
        limits[kind] = found._replace(ends=applied(hinv, found.ends))
    shown = applied(hinv, np.array([estimate.value]))
    is_named = t0 is None and isinstance(boot_out.t0, pd.Series)
    value = named_vector(shown, [boot_out.names[place]]) if is_named else float(shown[0])
    return BootstrapIntervals(len(estimate.replicates), value, call, levels, limits, _note(h, hinv))


def _check_repeated(result: Bootstrap, arguments: dict[str, Any]) -> None:
    """R needs the statistic's arguments again. Here they are kept, so any other is a mistake."""
    known = {argument.name for argument in getattr(result.call.expr, "arguments", ())}
    for name in arguments:
        if name.replace("_", ".") not in known:
            raise ArgumentError(f"boot_ci() has no argument '{name}', nor was boot() given one")


def _places(result: Bootstrap, index: ArrayLike | None) -> list[int]:
    """The places, from 0, of the value of interest and of any variance."""
    count = len(result.t0)
    if index is None:
        return [0, 1] if count > 1 and not result.is_of_fit else [0]
    places = positions_of("index", index, result.names or [""] * count)
    if len(places) not in (1, 2):
        raise ArgumentError("'index' must pick one value, or one and then its variance")
    return places


def _note(h: Transform | None, hinv: Transform | None) -> str:
    if hinv:
        return "Calculations on Transformed Scale;  Intervals on Original Scale"
    return f"Calculations and Intervals on {' Transformed' if h else 'Original'} Scale"


def _chosen_estimate(
    result: Bootstrap,
    place: int,
    variance_place: Sequence[int],
    t0: object,
    t: object,
    var_t0: object,
    var_t: object,
) -> Estimate:
    if (t0 is None) != (t is None):
        raise ArgumentError("'t' and 't0' must be supplied together")
    observed = np.asarray(result.t0)
    if t is None:
        t0, t = observed[place], result.t[:, place]
    for other in variance_place:
        var_t0 = observed[other] if var_t0 is None else var_t0
        var_t = result.t[:, other] if var_t is None else var_t

    def for_each_resample(name: str, given: object) -> Floats:
        if len(values := as_floats(name, given)) != result.R:
            raise ArgumentError(f"'{name}' must be of length {result.R}, not {len(values)}")
        return values

    return Estimate(
        one_number("t0", t0),
        for_each_resample("t", t),
        None if var_t0 is None else one_number("var_t0", var_t0),
        None if var_t is None else for_each_resample("var_t", var_t),
    )
