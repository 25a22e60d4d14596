"""Kernel estimates of a density."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import checked_flag, checked_positive, checked_whole, one_number
from pylm.errors import ArgumentError, DataError, match_choice, user_frame, warn
from pylm.floats import Floats, as_floats
from pylm.htests.data_names import written
from pylm.htests.inputs import read_numbers
from pylm.inference.summary import summary
from pylm.matching import signature_of
from pylm.plots.data.bandwidths import bandwidth
from pylm.printing.numbers import format_c
from pylm.printing.record import Record
from pylm.syntax.calls import capture_call
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.formulas import Formula

# Each kernel on (-1, 1), and its variance there.
_KERNELS: dict[str, tuple[Callable[[Floats], Any], float]] = {
    "epanechnikov": (lambda u: 3 / 4 * (1 - u * u), 1 / 5),
    "rectangular": (lambda u: 1 / 2, 1 / 3),
    "triangular": (lambda u: 1 - u, 1 / 6),
    "biweight": (lambda u: 15 / 16 * (1 - u * u) ** 2, 1 / 7),
    "cosine": (lambda u: (1 + np.cos(np.pi * u)) / 2, 1 / 3 - 2 / np.pi**2),
    "optcosine": (lambda u: np.pi / 4 * np.cos(np.pi * u / 2), 1 - 8 / np.pi**2),
}
_FEWEST_BINS, _MOST_POINTS = 512, 2**24


def density(
    x: ArrayLike,
    bw: float | str = "nrd0",
    adjust: float = 1,
    kernel: str = "gaussian",
    weights: ArrayLike | None = None,
    window: str | None = None,
    *,
    subdensity: bool = False,
    warnWbw: bool | None = None,
    n: int = 512,
    from_: float | None = None,
    to: float | None = None,
    cut: float = 3,
    ext: float = 4,
    na_rm: bool = False,
) -> Density:
    """Estimate the density of a sample with a kernel.

    Parameters
    ----------
    x : array_like
        The sample. Infinite values take their share of the mass, which the estimate then lacks.
    bw : float or str, default "nrd0"
        The kernel's standard deviation, or a rule for it: Silverman's "nrd0", Scott's "nrd",
        cross-validation by "ucv" or "bcv", or Sheather and Jones's "SJ" ("SJ-ste") or "SJ-dpi".
    adjust : float, default 1
        A multiplier of the bandwidth.
    kernel, window : str, default "gaussian"
        Or "epanechnikov", "rectangular", "triangular", "biweight", "cosine" or "optcosine".
    weights : array_like, optional
        The mass of each value. They should sum to 1.
    subdensity : bool, default False
        Whether weights are meant not to sum to 1, and so need no warning.
    warnWbw : bool, optional
        Whether to warn that a rule for `bw` ignores the weights. By default, if they differ.
    n : int, default 512
        The number of points at which to estimate.
    from_, to : float, optional
        The first and the last of those points.
    cut : float, default 3
        By how many bandwidths they lie beyond the data, by default.
    ext : float, default 4
        By how many bandwidths the bins of the computation reach past those points.
    na_rm : bool, default False
        Whether to drop missing values, which are otherwise an error.

    Returns
    -------
    Density
        It has the points `x`, the estimates `y`, `bw`, the sample's size `n`, `call` and
        `data_name`. `plot` and `lines` draw it.

    References
    ----------
    Silverman, B. W. (1986). Density Estimation for Statistics and Data Analysis. Chapman and Hall.

    Examples
    --------
    >>> rprint(density(faithful["eruptions"]).bw)
    [1] 0.334777
    """
    arguments, (names, _, defaults, *_) = locals(), signature_of(density)
    given = {name: arguments[name] for name in names if arguments[name] is not defaults.get(name)}
    call = capture_call("density", names, given, user_frame()[0])
    values, masses = _sample(read_numbers("density", x, "x"), weights, na_rm, subdensity)
    size, finite = len(values), np.isfinite(values)
    if not finite.any():
        raise DataError("'x' has no finite values")
    values, masses = values[finite], masses[finite]
    if isinstance(bw, str):
        bw = bandwidth(values, bw)
        if weights is not None and (np.ptp(masses) if warnWbw is None else warnWbw):
            warn("Selecting bandwidth *not* using 'weights'")
    bw = checked_positive("bw", bw) * checked_positive("adjust", adjust)
    reach = one_number("cut", cut) * bw
    first = float(values.min()) - reach if from_ is None else one_number("from_", from_)
    last = float(values.max()) + reach if to is None else one_number("to", to)
    if not 0 <= last - first < math.inf:
        raise ArgumentError("'from_' and 'to' must be finite, and in that order")
    n = checked_whole("n", n, 1, _MOST_POINTS)
    bins = max(_FEWEST_BINS, 1 << (n - 1).bit_length())
    margin = checked_positive("ext", ext) * bw
    with np.errstate(all="ignore"):
        grid, step = np.linspace(first - margin, last + margin, bins, retstep=True)
    if not 0 < step < math.inf:
        raise DataError(f"the bandwidth {bw:g} is out of scale with the values of 'x'")
    lags = np.abs(np.fft.fftfreq(2 * bins, 1 / (2 * bins))) * step
    kernel = match_choice("kernel", window or kernel, ("gaussian", *_KERNELS))
    heights = _kernel(kernel, lags / bw) / bw
    binned = _binned((values - grid[0]) / step, masses, bins)
    smooth = np.fft.irfft(np.fft.rfft(binned, 2 * bins) * np.fft.rfft(heights))[:bins]
    points = np.linspace(first, last, n)
    estimates = np.interp(points, grid, np.maximum(smooth, 0))
    shown = Formula(replace(call, function="density.default"))
    return Density(points, estimates, bw, size, shown, written("density", x=x)[0])


def _sample(
    values: Floats, weights: ArrayLike | None, na_rm: bool, subdensity: bool
) -> tuple[Floats, Floats]:
    """The values that are present, and the mass of each."""
    masses = (
        np.ones(len(values)) / len(values) if weights is None else as_floats("weights", weights)
    )
    if len(masses) != len(values) or not (np.isfinite(masses) & (masses >= 0)).all():
        raise ArgumentError("'weights' must be finite, not negative, and as many as 'x'")
    present, is_whole = ~np.isnan(values), math.isclose(masses.sum(), 1, rel_tol=1.5e-8)
    if not present.all() and not checked_flag("na_rm", na_rm):
        raise DataError("'x' contains missing values; pass na_rm=True to drop them")
    values, masses = values[present], masses[present]
    if not masses.any():
        raise DataError("'x' must have some values, and some weight on them")
    if not is_whole and not checked_flag("subdensity", subdensity):
        warn("sum(weights) != 1  -- will not get true density")
    return values, masses / masses.sum() if is_whole else masses


def _kernel(name: str, distances: Floats) -> Floats:
    """The heights of a kernel whose variance is 1."""
    if name == "gaussian":
        return np.asarray(np.exp(-distances * distances / 2) / math.sqrt(2 * math.pi))
    shape, variance = _KERNELS[name]
    scaled = distances * math.sqrt(variance)
    return np.where(scaled < 1, shape(scaled) * math.sqrt(variance), 0)


def _binned(places: Floats, masses: Floats, bins: int) -> Floats:
    """Share each mass between the two nearest bins, in proportion to how near they are."""
    places = np.clip(places, -1, bins) + 1
    below = places.astype(np.intp)
    upper = masses * (places - below)
    shares = np.bincount(below, masses - upper, bins + 3) + np.bincount(below + 1, upper, bins + 3)
    return np.asarray(shares[1 : bins + 1], float)


@dataclass(frozen=True, eq=False, repr=False)
class Density(Record):
    """The result of `density`."""

    field_names = "bw call data_name has_na n x y"
    x: Floats
    y: Floats
    bw: float
    n: int
    call: Formula
    data_name: str
    has_na: bool = False

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        bandwidth = f"Bandwidth 'bw' = {format_c(self.bw, digits or 4, width=1)}"
        table: str = summary(pd.DataFrame({"x": self.x, "y": self.y})).render(digits)
        return (
            f"\nCall:\n\t{'    '.join(map(str.lstrip, deparse_lines(self.call.expr)))}\n\n"
            f"Data: {self.data_name} ({self.n} obs.);\t{bandwidth}\n\n{table}"
        )

    def plot_options(self) -> dict[str, str]:
        """The line and the labels that `plot` draws by default."""
        return {
            "type": "l",
            "main": repr(self.call).replace("density.default", "density", 1),
            "xlab": f"N = {self.n}   Bandwidth = {format_c(self.bw, 4, width=1)}",
            "ylab": "Density",
        }
