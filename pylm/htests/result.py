"""The result of a hypothesis test: R's ``htest``."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.printing.labels import named_vector
from pylm.printing.numbers import format_number, format_numbers, format_pvalues
from pylm.printing.record import Record
from pylm.printing.report import Report
from pylm.printing.text import join_lines, strwrap
from pylm.printing.vectors import format_vector
from pylm.settings import current

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


class ConfidenceInterval(Report, np.ndarray[Any, np.dtype[np.float64]]):
    """The two ends of an interval, which know their level. What is computed from them is plain."""

    conf_level: float | None = None

    def __new__(cls, ends: ArrayLike, conf_level: float | None) -> Self:
        interval = np.array(ends, dtype=float).view(cls)
        interval.conf_level = conf_level
        return interval

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tolist(), self.conf_level)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = format_vector(np.asarray(self), digits)
        if self.conf_level is None:
            return text
        return f'{text}attr(,"conf.level")\n{format_vector([self.conf_level], digits)}'


class _NamedNumbers:
    """A field that may be given as a dict, and becomes a Series when it is first read.

    Making a Series takes longer than a small test, and a simulation reads only the p-value.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, test: object, owner: type) -> pd.Series[float] | None:
        held = None if test is None else vars(test)[self.name]
        if isinstance(held, dict):
            held = vars(test)[self.name] = named_vector(list(held.values()), list(held))
        return held

    def __set__(self, test: object, value: pd.Series[float] | dict[str, float] | None) -> None:
        vars(test)[self.name] = value


@dataclass(frozen=True, eq=False, repr=False)
class HypothesisTest(Record):
    """The result of a test. A field that the test does not have is None.

    A test with fields of its own subclasses this, and lists them in `field_names`.

    Attributes
    ----------
    method, data_name : str
        The name of the test, and the data as the user wrote them.
    statistic, parameter : Series
        The test statistic and, say, its degrees of freedom, under their names.
    p_value : float
    alternative : str
        "two.sided", "less" or "greater". Without a `null_value`, it may be any text.
    conf_int : ConfidenceInterval
        The two ends, whose level is ``conf_int.conf_level``.
    estimate, null_value : Series
        What was estimated, and its value under the null hypothesis.
    stderr : float
        The standard error that the statistic divides by.
    """

    field_names = (
        "alternative conf_int data_name estimate method null_value p_value parameter statistic"
        " stderr"
    )
    method: str
    data_name: str
    statistic: _NamedNumbers = _NamedNumbers()
    p_value: float | None = None
    parameter: _NamedNumbers = _NamedNumbers()
    _: KW_ONLY
    alternative: str | None = None
    conf_int: ConfidenceInterval | None = None
    estimate: _NamedNumbers = _NamedNumbers()
    null_value: _NamedNumbers = _NamedNumbers()
    stderr: float | None = None

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = digits or current().digits
        heading = ["", *strwrap(self.method, prefix="\t"), "", f"data:  {self.data_name}"]
        text = join_lines([*heading, *strwrap(self._findings(digits))]) + self._hypothesis(digits)
        if (interval := self.conf_int) is not None and interval.conf_level is not None:
            text += f"{format_number(100 * interval.conf_level)} percent confidence interval:\n"
            text += f" {' '.join(format_numbers(interval, digits, na=self._undefined))}\n"
        if self.estimate is not None:
            text += f"sample estimates:\n{format_vector(self.estimate, digits)}"
        return text + "\n"

    @property
    def _undefined(self) -> str:
        """R writes NA for what follows from a missing estimate, and NaN for 0/0."""
        return "NA" if self.estimate is not None and self.estimate.hasnans else "NaN"

    def _findings(self, digits: int) -> str:
        findings = [
            f"{name} = {cell}"
            for numbers, na in ((self.statistic, self._undefined), (self.parameter, "NA"))
            if numbers is not None
            for name, cell in zip(numbers.index, _cells(numbers, digits - 2, na), strict=True)
        ]
        if self.p_value is not None:
            (p_value,) = format_pvalues([self.p_value], max(1, digits - 3))
            findings.append(f"p-value {p_value}" if p_value[0] == "<" else f"p-value = {p_value}")
        return ", ".join(findings)

    def _hypothesis(self, digits: int) -> str:
        if self.alternative is None:
            return ""
        claim, null, others = self.alternative, self.null_value, ""
        if null is not None and len(null) == 1:
            relation = _RELATIONS.get(claim, "")
            claim = f"true {null.index[0]} is {relation} {format_number(null.iloc[0])}"
        elif null is not None:
            others = f"null values:\n{format_vector(null, digits)}"
        return f"alternative hypothesis: {claim}\n{others}"

    def own_tidy(self, common: object = None) -> pd.DataFrame:
        """broom's columns: several estimates are numbered, and several parameters are named."""
        row: dict[str, Any] = {}
        estimates = [] if self.estimate is None else self.estimate.tolist()
        if len(estimates) == 1:
            row["estimate"] = estimates[0]
        else:
            if len(estimates) == 2 and self.method.endswith("Two Sample t-test"):
                row["estimate"] = estimates[0] - estimates[1]
            row |= {f"estimate{k}": value for k, value in enumerate(estimates, 1)}
        parameters = {} if self.parameter is None else self.parameter.to_dict()
        if len(parameters) > 1:
            for name, value in parameters.items():
                row[str(name).replace("denom df", "den df").replace(" ", ".")] = value
        statistics = [None] if self.statistic is None else self.statistic.tolist()
        low, high = (None, None) if self.conf_int is None else self.conf_int
        row |= {
            "statistic": statistics[0] if len(statistics) == 1 else statistics,
            "p.value": self.p_value,
            "parameter": next(iter(parameters.values())) if len(parameters) == 1 else None,
            "conf.low": low,
            "conf.high": high,
            "method": self.method.strip(),
            "alternative": self.alternative,
        }
        present = {name: value for name, value in row.items() if value is not None}
        return pd.DataFrame(present, index=range(len(statistics)))

    def own_glance(self) -> pd.DataFrame:
        return self.own_tidy()


def _cells(numbers: pd.Series[float], digits: int, na: str) -> list[str]:
    if numbers.dtype.kind == "i":
        return list(map(str, numbers))
    return format_numbers(numbers, max(1, digits), na=na)
