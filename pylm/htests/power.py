"""The power of t tests and of one-way analyses of variance, or the size that gives a power."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from pylm.arguments import checked_positive
from pylm.distributions.student import pt
from pylm.errors import ArgumentError, FitError, match_choice
from pylm.floats import as_floats
from pylm.htests.solving import checked_root
from pylm.optimizers.roots import DEFAULT_TOLERANCE
from pylm.printing.numbers import format_numbers
from pylm.printing.record import Record
from pylm.printing.text import join_lines

_T_TESTS = {
    "two.sample": ("Two-sample", "n is number in *each* group"),
    "one.sample": ("One-sample", None),
    "paired": ("Paired", "n is number of *pairs*, sd is std.dev. of *differences* within pairs"),
}
_LEVELS = (1e-10, 1 - 1e-10)


def power_t_test(
    n: ArrayLike | None = None,
    delta: ArrayLike | None = None,
    sd: ArrayLike | None = 1,
    sig_level: ArrayLike | None = 0.05,
    power: ArrayLike | None = None,
    type: str = "two.sample",
    alternative: str = "two.sided",
    strict: bool = False,
    tol: float = DEFAULT_TOLERANCE,
) -> PowerCalculation:
    """Find the power of a t test, or what is needed to reach a power.

    Exactly one of the first five arguments is None, and is found from the others. Where that is
    the power, the others may be vectors.

    Parameters
    ----------
    n : float, optional
        The number of observations in each group, or of pairs.
    delta : float, optional
        The true difference in means.
    sd : float or None, default 1
        The standard deviation.
    sig_level : float or None, default 0.05
        The chance of rejecting a true null hypothesis.
    power : float, optional
        The chance of rejecting the false one.
    type : str, default "two.sample"
        Or "one.sample" or "paired".
    alternative : str, default "two.sided"
        Or "one.sided".
    strict : bool, default False
        Whether the power of a two-sided test counts rejections on the wrong side.
    tol : float, default 0.000122
        The tolerance of the solution. One that this would leave over 5% off is found exactly.

    Returns
    -------
    PowerCalculation
        It has `n`, `delta`, `sd`, `sig_level`, `power`, `alternative`, `note` and `method`.

    Examples
    --------
    >>> rprint(power_t_test(delta=1, power=0.9).n)
    [1] 22.0211
    """
    values = _read(n=n, delta=delta, sd=sd, sig_level=sig_level, power=power)
    kind = match_choice("type", type, tuple(_T_TESTS))
    alternative = match_choice("alternative", alternative, ("two.sided", "one.sided"))
    samples, sides = 1 + (kind == "two.sample"), 1 + (alternative == "two.sided")
    if np.min(values.get("n", 2)) <= 1:
        raise ArgumentError("'n' must be more than 1")
    if sides == 2 and "delta" in values:
        values["delta"] = abs(values["delta"])
    both_sides = strict and sides == 2

    def power_of(n: Any, delta: Any, sd: Any, sig_level: Any) -> Any:
        df, shift = (n - 1) * samples, np.sqrt(n / samples) * delta / sd
        critical = -special.stdtrit(df, sig_level / sides)
        found = _t_below(-critical, df, -shift)
        return found + _t_below(-critical, df, shift) if both_sides else found

    scale: Any = abs(values.get("sd", values.get("delta", 1)))
    ranges = {"n": (2, 1e7), "sig_level": _LEVELS}
    ranges |= dict.fromkeys(("delta", "sd"), (1e-7 * scale, 1e7 * scale))
    solved = _solved(power_of, values, ranges, checked_positive("tol", tol))
    title, note = _T_TESTS[kind]
    shown = {name: solved[name] for name in ("n", "delta", "sd", "sig_level", "power")}
    method = f"{title} t test power calculation"
    return PowerCalculation(method, note, **shown, alternative=alternative)


def _t_below(t: Any, df: Any, shift: Any) -> Any:
    """Noncentral `pt`, whose checks take several times as long and are needed only far out."""
    chance = special.nctdtr(df, shift, t)
    return pt(t, df, shift) if np.isnan(chance).any() else chance


def power_anova_test(
    groups: ArrayLike | None = None,
    n: ArrayLike | None = None,
    between_var: ArrayLike | None = None,
    within_var: ArrayLike | None = None,
    sig_level: ArrayLike | None = 0.05,
    power: ArrayLike | None = None,
) -> PowerCalculation:
    """Find the power of a balanced one-way analysis of variance, or what is needed to reach it.

    Exactly one argument is None, and is found from the others. Where that is the power, the others
    may be vectors.

    Parameters
    ----------
    groups, n : float, optional
        The number of groups, and of observations in each.
    between_var, within_var : float, optional
        The variance of the groups' true means, and that within a group.
    sig_level : float or None, default 0.05
        The chance of rejecting a true null hypothesis.
    power : float, optional
        The chance of rejecting the false one.

    Returns
    -------
    PowerCalculation
        It has each argument under its name, `note` and `method`.

    Examples
    --------
    >>> rprint(power_anova_test(groups=4, n=5, between_var=1, within_var=3).power)
    [1] 0.3535594
    """
    values = _read(**locals())
    for name in ("groups", "n"):
        if np.min(values.get(name, 2)) < 2:
            raise ArgumentError(f"'{name}' must be at least 2")

    def power_of(groups: Any, n: Any, between_var: Any, within_var: Any, sig_level: Any) -> Any:
        between, within = groups - 1, (n - 1) * groups
        critical = 1 / special.fdtri(within, between, sig_level)
        shift = between * n * between_var / within_var
        # SciPy gives NaN where the chance of not rejecting is too small to compute.
        return 1 - np.fmax(special.ncfdtr(between, within, shift, critical), 0)

    scale: Any = values.get("within_var", values.get("between_var"))
    ranges = {"groups": (2, 100), "n": (2, 1e5), "sig_level": _LEVELS}
    ranges |= dict.fromkeys(("between_var", "within_var"), (1e-7 * scale, 1e7 * scale))
    return PowerCalculation(
        "Balanced one-way analysis of variance power calculation",
        "n is number in each group",
        **_solved(power_of, values, ranges, DEFAULT_TOLERANCE),
    )


def _read(**given: ArrayLike | None) -> dict[str, Any]:
    """The quantities that are known, each a number or a vector."""
    values = {name: as_floats(name, value) for name, value in given.items() if value is not None}
    if len(values) != len(given) - 1:
        raise ArgumentError(f"exactly one of {', '.join(map(repr, given))} must be None")
    for name, value in values.items():
        if not (len(value) and np.isfinite(value).all()) or (name != "delta" and value.min() < 0):
            raise ArgumentError(
                f"'{name}' must be finite{', and not negative' * (name != 'delta')}"
            )
        if name in ("sig_level", "power") and not 0 < value.min() <= value.max() <= 1:
            raise ArgumentError(f"'{name}' must be between 0 and 1")
        if name == "power" and value.max() == 1:
            raise ArgumentError("'power' must be below 1, which no test reaches")
        if name in ("sd", "within_var") and not value.all():
            raise ArgumentError(f"'{name}' must be above zero")
    lengths = {len(value) for value in values.values()} - {1}
    if len(lengths) > ("power" not in values):
        raise ArgumentError("vectors must have one length, and serve only to find the power")
    return {name: value if len(value) > 1 else float(value[0]) for name, value in values.items()}


def _solved(
    power_of: Callable[..., Any],
    known: dict[str, Any],
    ranges: Mapping[str, tuple[float, float]],
    tol: float,
) -> dict[str, Any]:
    """`known` with the missing quantity, which is sought in its range."""
    if "power" not in known:
        return known | {"power": power_of(**known)}
    (unknown,) = ranges.keys() - known.keys()
    others = {name: value for name, value in known.items() if name != "power"}

    def excess(value: float) -> float:
        return float(power_of(**others, **{unknown: value}) - known["power"])

    lower, upper = ranges[unknown]
    if unknown == "n" and "delta" in known:
        # A t test of a large effect needs fewer than 2, and that of a tiny one very many.
        lower, upper = (1.1, 2) if excess(2) > 0 else (2, 1e7 if excess(1e7) > 0 else 1e15)
    try:
        return known | {unknown: checked_root(excess, lower, upper, tol)}
    except FitError:
        raise FitError(
            f"no '{unknown}' from {lower:g} to {upper:g} gives a power of {known['power']:g}"
        ) from None


@dataclass(frozen=True, eq=False, repr=False)
class PowerCalculation(Record):
    """R's ``power.htest``. A quantity that the calculation does not have is None."""

    field_names = "alternative between_var delta groups method n note power sd sig_level within_var"
    method: str
    note: str | None
    groups: Any = None
    n: Any = None
    delta: Any = None
    sd: Any = None
    between_var: Any = None
    within_var: Any = None
    sig_level: Any = None
    power: Any = None
    alternative: str | None = None

    def _quantities(self) -> dict[str, Any]:
        """The quantities that it has, under R's names."""
        values = {
            each.name.replace("_", "."): getattr(self, each.name) for each in fields(self)[2:]
        }
        return {name: value for name, value in values.items() if value is not None}

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        def text(value: Any) -> str:
            if isinstance(value, str):
                return value
            return ", ".join(cell.strip() for cell in format_numbers(value, digits))

        lines = [f"{name:>15} = {text(value)}" for name, value in self._quantities().items()]
        note = [f"NOTE: {self.note}", ""] if self.note else []
        return join_lines(["", f"     {self.method} ", "", *lines, "", *note])

    def own_tidy(self, common: object = None) -> pd.DataFrame:
        kept = ("n", "delta", "sd", "sig.level", "power")
        columns = {name: value for name, value in self._quantities().items() if name in kept}
        return pd.DataFrame(columns, index=range(np.size(self.power)))
