"""The intervals and tests of marginal means and contrasts, and the notes that explain them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pylm.arguments import checked_level, checked_number, checked_positive, one_number
from pylm.errors import ArgumentError, match_choice, message
from pylm.floats import Floats, as_floats
from pylm.htests.multiplicity import METHODS, adjusted_p_values
from pylm.inference.means.adjustments import ADJUSTMENTS, TWO_SIDED_ONLY, Family
from pylm.inference.means.estimates import Estimates
from pylm.inference.means.scales import Scale
from pylm.inference.means.variables import by_groups, known_names
from pylm.matching import full_names
from pylm.printing.numbers import format_number, number_text
from pylm.rlang.values.kinds import Codes

_TYPES = {"link": "link", "lp": "link", "linear.predictor": "link"}
_TYPES |= {"response": "response", "mu": "unlink", "unlink": "unlink"}
_SIDES = {
    **dict.fromkeys(("-1", "-", "<", "left", "nonsuperiority"), -1),
    **dict.fromkeys(("1", "+", ">", "right", "noninferiority"), 1),
    **dict.fromkeys(("0", "2", "!=", "=", "two-sided", "both", "equivalence"), 0),
}
_THRESHOLD_TESTS = {-1: "nonsuperiority", 0: "equivalence", 1: "noninferiority"}
_POSITIVE_LINKS = ("inverse", "1/mu^2")


class Settings(NamedTuple):
    """How estimates are summarised. `infer` asks for intervals, and for tests."""

    infer: tuple[bool, bool] = (True, False)
    level: float = 0.95
    adjust: str = "none"
    by: tuple[str, ...] = ()
    cross_adjust: str = "none"
    type: str = "link"
    df: float | None = None
    null: tuple[float, ...] = (0.0,)
    delta: float = 0.0
    side: int = 0

    def updated(self, given: Mapping[str, Any], estimates: Estimates, called: str) -> Settings:
        """These settings, with the user's in their place."""
        names = full_names(given, self._fields, called)
        return self._replace(
            **{names[k]: _checked(names[k], v, estimates) for k, v in given.items()}
        )


def _checked(name: str, value: Any, estimates: Estimates) -> Any:
    match name:
        case "infer":
            flags = as_floats(name, value)
            if np.isnan(flags).any() or len(flags) not in (1, 2):
                raise ArgumentError(f"'infer' must be one or two of True and False, not {value!r}")
            return bool(flags[0]), bool(flags[-1])
        case "level":
            return checked_level(value)
        case "adjust" | "cross_adjust":
            methods = ADJUSTMENTS if name == "adjust" else ("sidak", *METHODS)
            spelt = {method.lower(): method for method in methods}
            return spelt[match_choice(name, str(value).lower(), list(spelt))]
        case "by":
            return known_names("by", value, estimates.variables)
        case "type":
            return _TYPES[match_choice(name, value, list(_TYPES))]
        case "df":
            df = None if value is None else one_number(name, value)
            return df if df is None or math.isnan(df) else checked_positive(name, df)
        case "null":
            return tuple(as_floats(name, value).tolist())
        case "delta":
            return checked_number(name, value)
    text = number_text(value) if isinstance(value, float) else str(value)
    return _SIDES[match_choice(name, text, list(_SIDES))]


class Summary:
    """The columns of numbers that `settings` ask for, and the notes that go under them."""

    def __init__(self, estimates: Estimates, settings: Settings) -> None:
        self.estimates, self.settings = estimates, settings
        self.eta = estimates.values
        estimable = ~np.isnan(self.eta)
        self.se = np.where(estimable, estimates.standard_errors, np.nan)
        self.df = estimates.degrees_of_freedom(estimable)
        if settings.df is not None:
            self.df[estimable] = settings.df
        self.is_asymptotic = not np.isfinite(self.df).any()
        self.groups = by_groups(estimates.variables, settings.by)

        scale = estimates.scale(settings.type)
        self.undone = None if settings.type == "link" else scale
        self.name = estimates.heading(self.undone) if self.undone else estimates.name
        self.test_notes: list[str] = []
        self.notes = self._general_notes(scale)
        with np.errstate(all="ignore"):
            se = self.se * np.abs(self.undone.slope(self.eta)) if self.undone else self.se
            self.columns = {self.name: self._back(self.eta), "SE": se, "df": self.df}
            if settings.infer[0]:
                self._add_intervals()
            if settings.infer[1]:
                self._add_tests()
        self.notes += self.test_notes

    def _back(self, eta: Floats) -> Floats:
        return self.undone.inverse(eta) if self.undone else eta

    def _general_notes(self, scale: Scale | None) -> list[str]:
        estimates, notes = self.estimates, []
        if estimates.averaged_over:
            listed = ", ".join(estimates.averaged_over)
            notes.append(f"Results are averaged over the levels of: {listed}")
        if not estimates.contrasted:
            notes += estimates.basis.notes
        if estimates.lost_scale:
            notes.append(
                f"Note: contrasts are still on the {estimates.lost_scale} scale. Consider using\n"
                "      regrid() if you want contrasts of back-transformed estimates."
            )
        if self.settings.df is not None:
            notes.append("Degrees-of-freedom method: user-specified")
        if scale and not self.undone:
            notes.append(f"Results are given on the {scale.name} (not the response) scale.")
        elif scale and not scale.is_known:
            notes.append(f'Unknown transformation "{scale.name}": no transformation done')
        return notes

    def _add_intervals(self) -> None:
        side, level = self.settings.side, self.settings.level
        method = self._method(two_sided=not side)
        method = "bonferroni" if method in METHODS and method != "none" else method
        members, half_width = [rows[self.se[rows] >= 0] for rows in self.groups], self.se.copy()
        families = self._families(method, not side, members)
        for rows, family in zip(members, families, strict=True):
            half_width[rows] = family.critical_values(level, self.df[rows]) * self.se[rows]
        ends = self.eta + np.array([-half_width, half_width])
        if side:
            ends[int(side > 0), ~np.isnan(half_width)] = side * math.inf
        if (
            self.undone
            and (scale := self.estimates.scale("link"))
            and scale.name in _POSITIVE_LINKS
        ):
            # Such a link has a pole at zero, which an interval must not cross.
            ends = np.where(self.eta > 0, np.maximum(ends, 0.0), np.minimum(ends, -0.0))
        lower, upper = np.sort([self._back(end) for end in ends], axis=0)
        names = ("asymp.LCL", "asymp.UCL") if self.is_asymptotic else ("lower.CL", "upper.CL")
        self.columns |= zip(names, (lower, upper), strict=True)
        self.notes.append(f"Confidence level used: {number_text(level)}")
        if method != "none":
            self.notes.append(f"Conf-level adjustment: {self._described(families, 'estimates')}")
        if self.undone and self.undone.is_known:
            self.notes.append(f"Intervals are back-transformed from the {self.undone.name} scale")

    def _add_tests(self) -> None:
        side, delta, null = self.settings.side, self.settings.delta, self.null()
        if (shown := self._back(null)).any():
            self.columns["null"] = shown
        difference = self.eta - null
        if delta and not side:
            t, tail = (np.abs(difference) - delta) / self.se, -1
        else:
            t, tail = (difference + side * delta) / self.se, side
        method = self._method(two_sided=not tail)
        # What is not estimable, or is zero by the form of the model, is in no family.
        members = [rows[~np.isnan(t[rows])] for rows in self.groups]
        families, p = self._families(method, not tail, members), np.full(len(t), np.nan)
        for family in dict.fromkeys(families):
            rows = np.array([members[k] for k, each in enumerate(families) if each is family])
            p[rows] = family.p_values(tail * t[rows] if tail else np.abs(t[rows]), self.df[rows])
        self.columns |= {"z.ratio" if self.is_asymptotic else "t.ratio": t, "p.value": p}
        notes = self.test_notes
        if method != "none":
            notes.append(f"P value adjustment: {self._described(families, 'tests')}")
        self._adjust_across_groups(p)
        if delta:
            kind, threshold = _THRESHOLD_TESTS[side], format_number(delta, 5)
            notes.append(f"Statistics are tests of {kind} with a threshold of {threshold}")
        if tail:
            notes.append(f"P values are {'left' if tail < 0 else 'right'}-tailed")
        if self.undone and self.undone.is_known:
            notes.append(f"Tests are performed on the {self.undone.name} scale")

    def null(self) -> Floats:
        given, null = self.settings.null, np.empty(len(self.eta))
        if len(given) == len(null):
            return np.array(given)
        for rows in self.groups:
            if len(given) not in (1, len(rows)):
                raise ArgumentError(f"'null' has {len(given)} values, for {len(rows)} tests")
            null[rows] = given
        return null

    def _adjust_across_groups(self, p: Floats) -> None:
        method, count = self.settings.cross_adjust, len(self.groups)
        if method == "none" or count == 1 or len({len(rows) for rows in self.groups}) > 1:
            return
        for rows in np.transpose(self.groups):
            sidak = -np.expm1(count * np.log1p(-p[rows]))
            p[rows] = sidak if method == "sidak" else adjusted_p_values(p[rows], method)
        self.test_notes.append(f"Cross-group P-value adjustment: {method} method for {count} tests")

    def _method(self, two_sided: bool) -> str:
        """The adjustment that was asked for, or Šidák's where that does not apply."""
        method, reason = self.settings.adjust, ""
        if all(len(rows) == 1 for rows in self.groups):
            return "none"
        if method == "tukey" and self.estimates.pairwise_by != frozenset(self.settings.by):
            reason = "only appropriate for one set of pairwise comparisons"
        elif method in TWO_SIDED_ONLY and not two_sided:
            reason = "not appropriate for one-sided inferences"
        if reason:
            message(f'Note: adjust = "{method}" was changed to "sidak"')
            message(f'because "{method}" is {reason}')
        return "sidak" if reason else method

    def _families(self, method: str, two_sided: bool, members: Sequence[Codes]) -> list[Family]:
        covariance = self.estimates.covariance
        families = [Family(method, len(r), two_sided, partial(covariance, r)) for r in members]
        if method in ("mvt", "scheffe"):
            return families
        # The other methods depend on size alone, so groups can share their critical values.
        by_size = {family.size: family for family in families}
        return [by_size[family.size] for family in families]

    def _described(self, families: Sequence[Family], members: str) -> str:
        first, method = families[0], families[0].method
        sizes = {family.size for family in families}.union(map(len, self.groups))
        varies = len(families) > 1 and len(sizes) > 1
        if method == "scheffe":
            ranks = {family.rank if family.size else 1 for family in families}
            return f"scheffe method with rank {'(varies)' if len(ranks) > 1 else ranks.pop()}"
        if method == "tukey" and varies:
            return "tukey method for varying family sizes"
        if method == "tukey":
            means = number_text(max(first.means, 2))
            return f"tukey method for comparing a family of {means} estimates"
        count = "varying numbers of" if varies else max(first.size, 1)
        return f"{method} method for {count} {members}"
