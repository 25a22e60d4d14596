"""`boot`: a statistic on resamples of some data, or of the rows of a fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from pylm.arguments import checked_whole
from pylm.errors import ArgumentError, match_choice, warn
from pylm.fits.fit import Fit
from pylm.floats import Floats
from pylm.inference.calls import users_call
from pylm.inference.resampling.fit_statistic import fit_statistic
from pylm.inference.resampling.replicates import Bootstrap
from pylm.inference.resampling.resamples import MOST_POSITIONS, Resamples, Strata
from pylm.inference.resampling.statistic import (
    Statistic,
    UserStatistic,
    as_observations,
    check_takes,
    with_names,
)
from pylm.rlang.python_data.arrays import snapshot
from pylm.rlang.python_data.columns import to_value
from pylm.rng.indices import with_replacement
from pylm.rng.stream import current

_KINDS = ("ordinary", "parametric", "balanced", "permutation")
_NOT_BUILT = ("L", "weights", "cl")


def boot(
    data: Any,
    statistic: Callable[..., Any] | None = None,
    R: int | None = None,
    sim: str = "ordinary",
    stype: str = "i",
    strata: object = None,
    *,
    m: int = 0,
    ran_gen: Callable[[Any, Any], Any] | None = None,
    mle: object = None,
    simple: bool = False,
    cluster: object = None,
    parallel: str = "no",
    ncpus: int = 1,
    **arguments: Any,
) -> Bootstrap:
    """Bootstrap a statistic, or the coefficients of a fit.

    Parameters
    ----------
    data : array_like, DataFrame or fitted model
        The observations, one in each row. Of a fit, the rows that it used are resampled, and each
        refit keeps its columns: the levels of its factors, the knots of its splines and so on.
    statistic : function
        ``statistic(data, i)`` returns a number, a vector or a dict of numbers. The indices `i`
        count from 1, as in R, so the resample is ``data.iloc[i - 1]``. In a parametric bootstrap it
        takes only the data. With a fit it takes each refit, and by default gives the coefficients.
    R : int
        The number of resamples.
    sim : {"ordinary", "parametric", "balanced", "permutation"}
        How they are drawn. In a balanced bootstrap every row is used `R` times in all.
    stype : {"i", "f", "w"}
        Whether `statistic` gets indices, each row's frequency, or its share of its stratum.
    strata : array_like, optional
        Groups of rows that are resampled apart. With a fit, it may be a formula such as "~group".
    m : int, default 0
        The number of further random indices to pass as a third argument, for predictions.
    ran_gen : function, optional
        For a parametric bootstrap, ``ran_gen(data, mle)`` returns simulated data.
    mle : optional
        The second argument of `ran_gen`, such as the estimated parameters.
    simple : bool, default False
        Whether to draw one resample at a time. That saves memory, and gives other resamples.
    cluster : str, Formula or array_like, optional
        With a fit, the groups of rows to resample whole, as in "~firm".
    parallel, ncpus
        These have no effect: the work is done in one process.
    **arguments
        Further arguments for `statistic`.

    Returns
    -------
    Bootstrap
        t0
            The statistic on the data.
        t
            An array with a row for each resample. A coefficient is NaN where a resample cannot
            estimate it, as when the baseline level of a factor is absent.
        R, call, data, statistic, sim, stype, strata, ran_gen, mle
            What was asked for.
        weights
            Each row's probability of being drawn.

        `vcov` gives the covariance of the replicates. `tidy` gives a row for each value, with an
        interval by `conf_method`: "perc", "bca", "basic" or "norm". A pickle keeps everything but
        your functions.

    References
    ----------
    Davison, A. C. and Hinkley, D. V. (1997). Bootstrap Methods and Their Application. Cambridge
        University Press.

    Examples
    --------
    >>> def slope(d, i):
    ...     return coef(lm("dist ~ speed", data=d.iloc[i - 1]))["speed"]
    >>> set_seed(1)
    >>> rprint(sd(boot(cars, slope, R=199).t[:, 0]))
    [1] 0.4144458
    >>> set_seed(1)
    >>> rprint(sd(boot(lm("dist ~ speed", data=cars), R=199).t[:, 1]))
    [1] 0.4144458
    """
    call = users_call(boot, locals(), arguments)
    for name in arguments.keys() & _NOT_BUILT:
        raise ArgumentError(f"boot() has no argument '{name}' in pylm")
    if R is None:
        raise ArgumentError("boot() needs the argument 'R', the number of resamples, as in R=2000")
    count, sim = checked_whole("R", R, 1), match_choice("sim", sim, _KINDS)
    stype, m = (
        match_choice("stype", stype, ("i", "f", "w")),
        checked_whole("m", m, 0, MOST_POSITIONS // count),
    )
    if simple and (sim, stype, m) != ("ordinary", "i", 0):
        warn("'simple=TRUE' is only valid for 'sim=\"ordinary\", stype=\"i\", n=0', so ignored")
        simple = False
    if m and (sim != "ordinary" or strata is not None):
        raise ArgumentError("'m' is only for an ordinary bootstrap without 'strata'")
    if ran_gen is not None and sim != "parametric":
        raise ArgumentError("'ran_gen' is used only with sim=\"parametric\"")
    asked = statistic, sim, stype, call

    resampled: Statistic
    if isinstance(data, Fit):
        if sim not in ("ordinary", "balanced") or stype != "i" or m:
            raise ArgumentError(
                'the bootstrap of a fit takes sim="ordinary" or "balanced", and no \'stype\' or'
                " 'm'; for a parametric one, see simulate()"
            )
        resampled = fit_statistic(data, _of_a_fit(statistic, arguments), strata, cluster)
    else:
        if statistic is None:
            raise ArgumentError("boot() needs the argument 'statistic', unless 'data' is a fit")
        # Only the bootstrap of a fit has clusters, so here the name is one of the statistic's.
        arguments |= {} if cluster is None else {"cluster": cluster}
        if sim == "parametric":
            simulated = _Simulated(statistic, data, ran_gen, mle, arguments)
            t0, t = simulated.observed, simulated.drawn(count)
            return Bootstrap(t0, t, simulated.data, *asked, ran_gen=ran_gen, mle=mle)
        check_takes("statistic", statistic, f"data, {stype}" + ", j" * bool(m), arguments)
        data, size = as_observations(data)
        if isinstance(strata, str):
            raise ArgumentError("'strata' must have a value for each row, as d[\"group\"] has")
        groups = Strata.of(None if strata is None else to_value(strata, "strata"), size)
        resampled = UserStatistic(partial(statistic, **arguments), data, groups, stype, m)

    t, resamples = _replicates(resampled, sim, count, m, simple)
    return Bootstrap(
        resampled.observed,
        t,
        data,
        *asked,
        strata=np.ones(resampled.size) if strata is None else snapshot(strata),
        resampled=resampled,
        resamples=resamples if count >= resampled.size else None,
        is_stratified=strata is not None,
    )


def _of_a_fit(statistic: Any, arguments: Mapping[str, object]) -> Callable[[Fit], object] | None:
    if statistic is None:
        for name in arguments:
            raise ArgumentError(f"boot() has no argument '{name}', and no 'statistic' to take it")
        return None
    check_takes("statistic", statistic, "fit", arguments)
    return partial(statistic, **arguments)


def _replicates(
    statistic: Statistic, sim: str, count: int, m: int, simple: bool
) -> tuple[Floats, Resamples | None]:
    """As in R, the resamples are drawn before the statistic is first called, unless `simple`."""
    if simple:
        draws = (statistic.strata.draw(sim, 1)[0] for _ in range(count))
        return statistic.each(map(statistic.evaluate, draws), count), None
    resamples = statistic.strata.draw(sim, count)
    if not m:
        return statistic.replicates(resamples), resamples
    assert isinstance(statistic, UserStatistic)
    with current().lock:
        predicted = with_replacement(current(), statistic.size, count * m).reshape(m, count).T
    return statistic.each(map(statistic.evaluate, resamples, predicted), count), resamples


class _Simulated(Statistic):
    """The statistic of a parametric bootstrap."""

    def __init__(
        self, function: Any, data: object, ran_gen: Any, mle: object, arguments: Mapping[str, Any]
    ) -> None:
        check_takes("statistic", function, "data", arguments)
        self.ran_gen = (lambda data, mle: data) if ran_gen is None else ran_gen
        check_takes("ran_gen", self.ran_gen, "data, mle", {})
        self.function, self.mle, self.arguments = function, mle, arguments
        self.data = snapshot(data) if isinstance(data, Mapping) else as_observations(data)[0]
        self.observed = with_names(function(snapshot(self.data), **arguments))

    def drawn(self, count: int) -> Floats:
        samples = (self.ran_gen(snapshot(self.data), snapshot(self.mle)) for _ in range(count))
        return self.each((self.function(each, **self.arguments) for each in samples), count)
