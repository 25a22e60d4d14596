"""What `emmeans` and `contrast` return: a frame that prints as R's table and can be asked more."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, FieldError
from pylm.inference.means.estimates import Estimates
from pylm.inference.means.layout import format_means
from pylm.inference.means.summaries import Settings, Summary
from pylm.inference.means.variables import Variable
from pylm.inference.tables.tidy import TidyOptions
from pylm.printing.frame_report import FrameReport
from pylm.printing.labels import matrix_frame
from pylm.printing.lists import format_list
from pylm.printing.report import Report
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.values.coercion import as_factor, drop_unused_levels

_TIDY_NAMES = {"emmean": "estimate", "lsmean": "estimate", "prediction": "estimate"}
_TIDY_NAMES |= {"SE": "std.error", "t.ratio": "statistic", "z.ratio": "statistic"}
_TIDY_NAMES |= dict.fromkeys(["lower.CL", "asymp.LCL"], "conf.low")
_TIDY_NAMES |= dict.fromkeys(["upper.CL", "asymp.UCL"], "conf.high")


class MeansTable(FrameReport):
    """Marginal means or their contrasts: R's ``emmGrid`` and its summary in one."""

    _metadata = ["_heading", "_by", "notes"]  # noqa: RUF012
    _internal_names_set = FrameReport._internal_names_set | {"_summary", "_is_summary"}  # type: ignore[attr-defined]
    _heading: str
    _by: list[str]
    notes: list[str]
    # A pickle keeps the table and its notes, but not the linear functions behind them.
    _summary: Summary | None = None
    _is_summary = False

    @classmethod
    def of(cls, estimates: Estimates, settings: Settings, is_summary: bool = False) -> MeansTable:
        summary = Summary(estimates, settings)
        labels = {name: variable.column() for name, variable in estimates.variables.items()}
        if summary.undone and estimates.contrasted:
            labels = {
                name: _of_ratios(each, name in estimates.contrast_headings)
                for name, each in estimates.variables.items()
            }
        if clashes := labels.keys() & summary.columns.keys():
            labels = {f"{k}." if k in clashes else k: column for k, column in labels.items()}
        table = cls(labels | {k: v.copy() for k, v in summary.columns.items()}, copy=False)
        table._summary, table._is_summary = summary, is_summary
        table._heading, table.notes = summary.name, summary.notes
        table._by = [f"{name}." if name in clashes else name for name in settings.by]
        return table

    @property
    def _source(self) -> Summary:
        if self._summary is None:
            raise ArgumentError(
                "a stored table of means keeps only its numbers; call emmeans again"
            )
        return self._summary

    @property
    def linfct(self) -> pd.DataFrame:
        """The linear functions of the coefficients, in rows."""
        return matrix_frame(self._source.estimates.functions.copy(), None, None)

    def layout_columns(self) -> tuple[str, list[str]]:
        """The name of the column of estimates, and the names of those that divide the rows."""
        return self._heading, self._by

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_means(self, self._heading, self._by, self.notes, digits)

    def own_summary(self, infer: Any = None, **options: Any) -> MeansTable:
        return self._again(options if infer is None else {"infer": infer, **options}, "summary()")

    def own_confint(self, parm: object, level: float, **options: Any) -> MeansTable:
        if parm is not None:
            raise ArgumentError("confint() of marginal means takes no 'parm'; name the 'level'")
        return self._again({"infer": (True, False), "level": level, **options}, "confint()")

    def own_vcov(self) -> pd.DataFrame:
        estimates = self._source.estimates
        labels = [
            *map(" ".join, zip(*(v.labels for v in estimates.variables.values()), strict=True))
        ]
        known = estimates.estimable
        matrix = np.where(known & known[:, None], estimates.covariance(), np.nan)
        return matrix_frame(matrix, labels, labels)

    def own_predict(self, newdata: None = None, type: str | None = None) -> Any:
        if newdata is not None:
            raise ArgumentError("predict() of marginal means takes no 'newdata'; use at=")
        table = self._again({"infer": False} | ({"type": type} if type else {}), "predict()")
        return table[table._heading].to_numpy()

    def own_tidy(self, common: TidyOptions, **options: Any) -> pd.DataFrame:
        if common.exponentiate:
            raise ArgumentError("for marginal means, use type='response' and not 'exponentiate'")
        table = self
        intervals, tests = self._source.settings.infer if self._is_summary else (False, True)
        level = {"level": common.level} if common.level and not intervals else {}
        if options or level or not self._is_summary:
            infer = (intervals or bool(level), tests)
            table = self._again({"infer": infer, **level, **options}, "tidy()")
        tidied = pd.DataFrame(table).rename(columns=_TIDY_NAMES)
        if any(note.startswith("P value adjustment") for note in table.notes):
            tidied = tidied.rename(columns={"p.value": "adj.p.value"})
        for name in tidied.select_dtypes("category"):
            tidied[name] = tidied[name].astype(str)
        if "contrast" in tidied and table._source.estimates.contrasted:
            term = "*".join(table._source.estimates.contrasted)
            head = {**tidied[table._by], "term": term, "contrast": tidied["contrast"]}
            tidied = pd.DataFrame({**head, "null.value": table._source.null(), **tidied})
        return tidied

    def _again(self, options: Mapping[str, Any], called: str) -> MeansTable:
        estimates, settings = self._source.estimates, self._source.settings
        return MeansTable.of(estimates, settings.updated(options, estimates, called), True)


class MeansList(Report, dict[str, MeansTable]):
    """Several tables by name, such as `emmeans` and `contrasts`: R's ``emm_list``."""

    def __getattr__(self, name: str) -> MeansTable:
        matches = [key for key in self if key.startswith(name)]
        if len(matches) != 1:
            raise FieldError(f"there is no field '{name}'; the fields are {', '.join(self)}")
        return self[matches[0]]

    def __missing__(self, key: int | str) -> MeansTable:
        return list(self.values())[key] if isinstance(key, int) else self.__getattr__(key)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return format_list(dict(self), digits)

    def each(self, change: Callable[[MeansTable], MeansTable]) -> MeansList:
        return MeansList({name: change(table) for name, table in self.items()})

    def own_summary(self, infer: Any = None, **options: Any) -> MeansList:
        return self.each(lambda table: table.own_summary(infer, **options))

    def own_confint(self, parm: object, level: float, **options: Any) -> MeansList:
        return self.each(lambda table: table.own_confint(parm, level, **options))


def _of_ratios(variable: Variable, has_contrasts: bool) -> Any:
    """A column of labels beside ratios. As in R, it is a factor even if they are numbers."""
    column = to_python(drop_unused_levels(as_factor(variable.value)))
    return (
        column.rename_categories(lambda text: text.replace(" - ", " / "))
        if has_contrasts
        else column
    )


def source_of(given: object, called: str) -> tuple[Estimates, Settings]:
    """What lies behind a table of means. As in R, a list stands for its first table."""
    table = given[0] if isinstance(given, MeansList) else given  # type: ignore[index]
    if not isinstance(table, MeansTable):
        kind = getattr(given, "description", f"an object of type {type(given).__name__}")
        raise ArgumentError(f"{called} needs the result of emmeans(), not {kind}")
    return table._source.estimates, table._source.settings
