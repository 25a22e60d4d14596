"""`model_table`: several fits side by side, as a paper shows them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from pylm.arguments import checked_flag, checked_level, checked_whole
from pylm.errors import ArgumentError, did_you_mean, match_choice
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit
from pylm.inference.tables.model_columns import (
    INTERACTION_PART,
    Choice,
    Coefficient,
    Column,
    read_choices,
    side_by_side,
    without_backticks,
    without_factor,
)
from pylm.inference.tables.model_style import UNDER_ESTIMATES, Style, star_levels
from pylm.inference.tables.table_arguments import (
    checked_dict,
    checked_texts,
    covariances,
    one_for_each,
    single_fits,
)
from pylm.inference.uncertainty.covariance import CovarianceChoice
from pylm.printing.markup import MARKUPS, html_source
from pylm.printing.paper_table import Cell, PaperTable, Row
from pylm.printing.report import Report

_MOST_DIGITS = 22
_USUAL_OVERALL = {
    "nobs": "Observations",
    "tau": "Quantile",
    "r.squared": "R-squared",
    "adj.r.squared": "Adj. R-squared",
    "within.r.squared": "Within R-squared",
    "pseudo.r.squared": "Pseudo R-squared",
    "sigma": "Residual SD",
    "logLik": "Log-likelihood",
    "AIC": "AIC",
}
_OVERALL = _USUAL_OVERALL | {"BIC": "BIC", "deviance": "Deviance", "df.residual": "Residual df"}


class ModelTable(Report, str):
    """The table's source, as a string that a notebook shows as a table."""

    html: str | None = None
    markdown: str | None = None

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self + "\n"

    def _repr_html_(self) -> str | None:
        return self.html

    def _repr_markdown_(self) -> str | None:
        return self.markdown


def model_table(
    *fits: Fit,
    names: Sequence[str] | None = None,
    format: str | None = None,
    digits: int = 3,
    stars: bool | Sequence[float] = True,
    vcov: CovarianceChoice | Sequence[CovarianceChoice] = None,
    statistic: str = "std.error",
    conf_level: float = 0.95,
    exponentiate: bool | Sequence[bool] = False,
    keep: Choice | Sequence[Choice] | None = None,
    omit: Choice | Sequence[Choice] = (),
    rename: Mapping[str, str] | None = None,
    fixed_effects: str | Sequence[str] = (),
    overall: str | Sequence[str] | None = None,
    add_rows: Mapping[str, Sequence[object]] | None = None,
    notes: bool | str | Sequence[str] = True,
) -> ModelTable:
    """Set fits side by side: their estimates, their fixed effects, and their overall statistics.

    Parameters
    ----------
    *fits : fitted model
        Fits from any model function but `knn`. Each response or quantile of a fit gets a column.
    names : list of str, optional
        The headings of the columns. By default they are numbered.
    format : {"text", "markdown", "latex", "html"}, optional
        The markup. By default the table is text, and a notebook shows it as HTML. For "latex" it
        shows the source under that, to copy.
    digits : int, default 3
        The number of decimals. A number of which they would show fewer than two digits gets more.
    stars : bool or list of float, default True
        The levels under which a p-value gets one star, two, and so on. True is 0.05, 0.01, 0.001.
    vcov : str, Formula, callable, array_like or list, optional
        The covariance behind the errors, tests and intervals, as for `summary`: a type such as
        "HC1", a formula of clusters such as "~firm", or a function of the fit. A list has one of
        these, a matrix or None for each column.
    statistic : {"std.error", "conf.int", "statistic", "p.value", "none"}
        What stands under each estimate. The intervals are Wald's, so they agree with the stars.
    conf_level : float, default 0.95
        The level of the intervals.
    exponentiate : bool or list of bool, default False
        Whether to exponentiate the estimates and intervals, in all columns or in each; a logit then
        shows odds ratios. Standard errors follow by the delta method.
    keep, omit : str, compiled pattern or a list of them, optional
        The coefficients to show, in that order, and those to leave out. A name is that of a
        coefficient, or of a term, for all its coefficients. ``re.compile("^year")`` searches names.
    rename : dict, optional
        Labels for coefficients, the parts of interactions, responses and fixed effects.
        Coefficients of different models that get the same label share a row. A name that no model
        has is passed over, so that one dict serves all the tables of a paper.
    fixed_effects : str or list of str, optional
        Factors whose dummies are folded into one row of "Yes" and "No". A factor that some fit
        absorbs, as `feols` does, always has such a row.
    overall : str or list of str, optional
        The statistics at the foot, by their names in `glance`: "nobs", "tau", "r.squared",
        "adj.r.squared", "within.r.squared", "pseudo.r.squared", "sigma", "logLik" and "AIC", which
        are shown by default if some model has them; and "BIC", "deviance" and "df.residual".
    add_rows : dict, optional
        Further rows: a label, and a list with a text, a number or None for each column.
    notes : bool, str or list of str, default True
        Text to add to the notes on the errors and the stars. False leaves out all notes.

    Returns
    -------
    ModelTable
        A string, to print or to write to a file.

    Examples
    --------
    >>> small = lm("mpg ~ wt", data=mtcars)
    >>> large = lm("mpg ~ wt + hp + factor(cyl)", data=mtcars)
    >>> model_table(small, large, vcov="HC1", fixed_effects="cyl", overall=["nobs", "r.squared"])
    ---------------------------------------
                          (1)        (2)
    Response              mpg        mpg
    ---------------------------------------
    (Intercept)        37.285***  35.846***
                       (2.195)    (2.413)
    wt                 -5.344***  -3.181***
                       (0.654)    (0.693)
    hp                            -0.023*
                                  (0.010)
    ---------------------------------------
    cyl fixed effects      No        Yes
    ---------------------------------------
    Observations           32         32
    R-squared           0.753      0.857
    ---------------------------------------
    Standard errors in parentheses: HC1.
    * p < 0.05, ** p < 0.01, *** p < 0.001.
    """
    markup = "text" if format is None else match_choice("format", format, MARKUPS)
    style = Style(
        checked_whole("digits", digits, 1, _MOST_DIGITS),
        star_levels(stars),
        match_choice("statistic", statistic, tuple(UNDER_ESTIMATES)),
        checked_level(conf_level, "conf_level"),
    )
    models = single_fits("model_table", fits)
    if names is None:
        names = [f"({number})" for number in range(1, len(models) + 1)]
    headings = list(map(str, one_for_each("names", names, len(models))))
    columns = _columns(models, vcov, exponentiate, style.level)
    kept = None if keep is None else read_choices("keep", keep, columns)
    omitted = read_choices("omit", omit, columns)
    labels = {str(name): str(label) for name, label in checked_dict("rename", rename).items()}
    label_of = partial(_label, labels)
    columns = _with_effects_folded(columns, fixed_effects, kept or ())
    top: list[Row] = [("", [Cell(heading) for heading in headings])]
    if any(column.response for column in columns):
        top.append(("Response", [Cell(label_of(column.response)) for column in columns]))
    sections: list[list[Row]] = [
        top,
        [
            row
            for each in side_by_side(columns, kept, omitted, partial(_coefficient_label, labels))
            for row in style.rows(*each)
        ],
        _effect_rows(columns, label_of) + _added_rows(add_rows, len(columns), style),
        _overall_rows(columns, overall, style),
    ]
    lines = [] if notes is False else style.notes(columns, headings) + checked_texts("notes", notes)
    paper = PaperTable([section for section in sections if section], lines)
    table = ModelTable(paper.source(markup))
    if format is None or markup == "html":
        table.html = paper.source("html")
    elif markup == "latex":
        # MathJax cannot set a tabular, so a notebook shows the table as HTML, above its source.
        table.html = paper.source("html") + html_source(str(table))
    elif markup == "markdown":
        table.markdown = str(table)
    return table


def _columns(
    models: Sequence[ParametricFit], vcov: Any, exponentiate: object, level: float
) -> list[Column]:
    count = len(models)
    if not pd.api.types.is_list_like(exponentiate):
        exponentiate = [exponentiate] * count
    flags = one_for_each("exponentiate", exponentiate, count)
    return [
        Column.of(fit, covariance, level, checked_flag("exponentiate", flag))
        for fit, covariance, flag in zip(models, covariances(vcov, count), flags, strict=True)
    ]


def _coefficient_label(labels: Mapping[str, str], of: Coefficient) -> str:
    return _label(labels, of.alias if of.alias in labels and not of.prefix else of.name)


def _label(labels: Mapping[str, str], name: str) -> str:
    """What the table shows for a name. The backticks that a formula needs are left out."""
    whole = (name, without_backticks(name))
    if renamed := [labels[each] for each in whole if each in labels]:
        return renamed[0]
    parts = [(part, without_backticks(part)) for part in INTERACTION_PART.findall(name)]
    if not any(part in labels or bare in labels for part, bare in parts):
        return whole[1]
    return " × ".join(labels.get(part, labels.get(bare, bare)) for part, bare in parts)


def _with_effects_folded(
    columns: Sequence[Column], fixed_effects: object, keep: Sequence[Choice]
) -> list[Column]:
    factors = [without_factor(name) for name in checked_texts("fixed_effects", fixed_effects)]
    absorbed = {without_factor(effect) for column in columns for effect in column.effects}
    folded = [column.folded({*factors, *absorbed}, keep) for column in columns]
    for name in factors:
        if not any(name in column.effects for column in folded):
            terms = [c.term for column in columns for c in column.coefficients if c.name != c.term]
            hint = did_you_mean(name, [without_factor(term) for term in terms])
            raise ArgumentError(f"'fixed_effects': no model has a factor '{name}'{hint}")
    return folded


def _effect_rows(columns: Sequence[Column], label_of: Callable[[str], str]) -> list[Row]:
    effects = [[label_of(effect) for effect in column.effects] for column in columns]
    return [
        (f"{label} fixed effects", [Cell("Yes" if label in own else "No") for own in effects])
        for label in dict.fromkeys(label for own in effects for label in own)
    ]


def _added_rows(add_rows: object, count: int, style: Style) -> list[Row]:
    return [
        (str(label), list(map(style.cell, one_for_each(f"add_rows: {label}", values, count))))
        for label, values in checked_dict("add_rows", add_rows).items()
    ]


def _overall_rows(columns: Sequence[Column], overall: object, style: Style) -> list[Row]:
    rows: list[Row] = []
    for given in _USUAL_OVERALL if overall is None else checked_texts("overall", overall):
        name = match_choice("overall", given.replace("_", "."), tuple(_OVERALL))
        values = [column.overall.get(name) for column in columns]
        if name in ("nobs", "df.residual"):
            values = [None if value is None else round(value) for value in values]
        if any(value is not None for value in values):
            rows.append((_OVERALL[name], list(map(style.cell, values))))
    return rows
