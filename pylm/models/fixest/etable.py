"""fixest's table of several fits, as it prints at the console."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pylm.design.offsets import offset_of
from pylm.errors import ArgumentError, user_frame
from pylm.fits.fit import Fit
from pylm.inference.likelihood import BIC, logLik
from pylm.inference.tables.model_columns import INTERACTION_PART, without_backticks
from pylm.inference.tables.table_arguments import (
    checked_dict,
    checked_texts,
    covariances,
    one_for_each,
)
from pylm.models.fixest.model import AbsorbedFit
from pylm.models.fixest.table_text import Digits, at_their_points, coefficient_text, shortened
from pylm.printing.coefficients import stars
from pylm.printing.frame_report import FrameReport
from pylm.printing.matrices import layout_matrix
from pylm.printing.text import join_lines, widest
from pylm.syntax.calls import argument_texts

Row = tuple[str, Sequence[str]]
_LEGEND = "---\nSignif. codes: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1\n"
_NARROWEST = 8


class EstimationTable(FrameReport):
    """The result of `etable`. Anything derived from it is a plain pandas object."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        cells, height = self.to_numpy(), len(self) + 1
        text = layout_matrix(cells[:, 1:], [*cells[:, 0]], [*self.columns[1:]], right=True)
        lines = text.split("\n")[:-1]
        blocks = (join_lines(lines[top : top + height]) for top in range(0, len(lines), height))
        return "\n".join(blocks) + _LEGEND


def etable(
    *fits: Fit | Sequence[Fit] | Mapping[str, Fit],
    vcov: Any = None,
    cluster: object = None,
    ssc: object = None,
    keep: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    order: str | Sequence[str] | None = None,
    dict: Mapping[str, str] | None = None,
    digits: int | str = 4,
    digits_stats: int | str = 5,
    se_below: bool = False,
    headers: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None,
    tex: bool = False,
    **named: Any,
) -> EstimationTable:
    """Set fits from `feols` and `fepois` side by side, as R's fixest does at the console.

    For other models, and for LaTeX, HTML or Markdown, use `model_table`.

    Parameters
    ----------
    *fits, **named : fitted model
        The fits, or lists or dicts of them. Each is headed by its name, or as it was written.
    vcov, cluster, ssc : optional
        The standard errors, as for `feols`; by default, each fit's own. A list in `vcov` has one
        for each fit, or shows a single fit with each.
    keep, drop, order : str or list of str, optional
        Regular expressions for the labels to show, to leave out, and to put first. A leading "!"
        reverses one, and "%" applies it to the names before `dict`.
    dict : dict, optional
        Labels for variables and coefficients.
    digits, digits_stats : int or str, default 4 and 5
        The digits of the coefficients and of the statistics of fit. "r3" rounds to three decimals.
    se_below : bool, default False
        Whether each standard error stands under its estimate.
    headers : str, list or dict, optional
        A row of text for the top, with an item for each fit; or a dict of labelled rows.
    tex : bool, default False
        It must be False. For LaTeX, use ``model_table(..., format="latex")``.

    Returns
    -------
    EstimationTable
        A DataFrame of text, whose first column has the labels.

    Examples
    --------
    >>> pooled = feols("mpg ~ wt", mtcars)
    >>> within = feols("mpg ~ wt | cyl", mtcars)
    >>> etable(pooled, within, vcov="iid", dict={"wt": "Weight"})
                                pooled             within
    Dependent Var.:                mpg                mpg
    <BLANKLINE>
    Constant          37.29*** (1.878)
    Weight          -5.344*** (0.5591) -3.206*** (0.7539)
    Fixed-Effects:  ------------------ ------------------
    cyl                             No                Yes
    _______________ __________________ __________________
    S.E. type                      IID                IID
    Observations                    32                 32
    R2                         0.75283            0.83743
    Within R2                       --            0.39236
    ---
    Signif. codes: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
    """
    if tex:
        raise ArgumentError('etable() writes no LaTeX; use model_table(..., format="latex")')
    given = [*_named_fits(fits, named)]
    if len(given) == 1 and isinstance(vcov, list | tuple) and vcov:
        given *= len(vcov)
    if not given:
        raise ArgumentError("etable() needs at least one fit")
    choices = zip(given, covariances(vcov, len(given)), strict=True)
    models = [fit.own_summary(each, cluster, ssc) for (_, fit), each in choices]
    labels = {str(name): str(label) for name, label in checked_dict("dict", dict).items()}
    responses = [_response(fit, labels) for fit in models]
    shown = _chosen(_coefficients(models), labels, keep, drop, order)
    body: list[Row] = [
        ("Dependent Var.:", responses),
        ("", [""] * len(models)),
        *_coefficient_rows(shown, labels, Digits.read("digits", digits), se_below),
    ]
    widths = [max(_NARROWEST, widest(cells[k] for _, cells in body)) for k in range(len(models))]
    body += _effect_rows(models, labels, widths)
    rows = [
        *_header_rows(headers, len(models)),
        *body,
        ("_" * widest(label for label, _ in body), ["_" * width for width in widths]),
        *_family_row(models),
        *_errors_row(models, labels, widths),
        *_statistic_rows(models, Digits.read("digits_stats", digits_stats)),
    ]
    headings = _unique([shortened(name, k) for (name, _), k in zip(given, widths, strict=True)])
    return EstimationTable([[label, *cells] for label, cells in rows], columns=["", *headings])


def _named_fits(fits: Sequence[Any], named: Mapping[str, Any]) -> Iterator[tuple[str, AbsorbedFit]]:
    for name, value in named.items():
        if not isinstance(value, Fit):
            raise ArgumentError(f"etable() does not offer '{name}'; see model_table()")
    pairs: list[tuple[object, object]] = []
    for text, fit in zip(argument_texts(user_frame()[0], len(fits), fits), fits, strict=True):
        if isinstance(fit, list | tuple):
            pairs += [("", each) for each in fit]
        else:
            pairs += fit.items() if isinstance(fit, Mapping) else [(text, fit)]
    for number, (heading, fit) in enumerate([*pairs, *named.items()], 1):
        if not isinstance(fit, AbsorbedFit):
            raise ArgumentError(
                "etable() takes fits from feols() and fepois(); for others, use model_table()"
            )
        yield str(heading) or f"model {number}", fit


def _response(fit: AbsorbedFit, labels: Mapping[str, str]) -> str:
    name = fit.frame.response_label
    bare = name if "`" in name else name.replace(" ", "")
    return labels.get(name) or labels.get(plain := without_backticks(bare), plain)


def _unique(names: Sequence[str]) -> list[str]:
    repeats = [Counter(names[:k])[name] for k, name in enumerate(names)]
    return [f"{name}.{k}" if k else name for name, k in zip(names, repeats, strict=True)]


def _coefficients(models: Sequence[AbsorbedFit]) -> dict[str, list[Any]]:
    """Each fit's row of its table, or None, by name. As in fixest, a:b and b:a are one."""
    spellings: dict[tuple[tuple[str, ...], int], str] = {}
    rows: dict[tuple[tuple[str, ...], int], list[Any]] = {}
    for number, fit in enumerate(models):
        seen: Counter[tuple[str, ...]] = Counter()
        for position, row in zip(fit.kept, fit.coeftable.to_numpy().tolist(), strict=True):
            name = fit.regressors.names[position]
            seen[parts := tuple(sorted(INTERACTION_PART.findall(name)))] += 1
            rows.setdefault(key := (parts, seen[parts]), [None] * len(models))[number] = row
            if spellings.setdefault(key, name) != name:
                spellings[key] = ":".join(parts)
    return dict(zip(_unique([*spellings.values()]), rows.values(), strict=True))


def _chosen(
    rows: dict[str, list[Any]], labels: Mapping[str, str], keep: object, drop: object, order: object
) -> dict[str, list[Any]]:
    def matches(argument: str, patterns: object, name: str) -> Iterator[bool]:
        for pattern in checked_texts(argument, patterns):
            bare = pattern.removeprefix("!")
            text = name if bare.startswith("%") else coefficient_text(name, labels)
            try:
                yield bool(re.search(bare.removeprefix("%"), text)) == (bare == pattern)
            except re.error as error:
                raise ArgumentError(f"'{argument}': in '{pattern}', {error}") from None

    names = [name for name in rows if keep is None or any(matches("keep", keep, name))]
    names = [name for name in names if not any(matches("drop", drop, name))]
    if rows and not names:
        raise ArgumentError("'keep' and 'drop' leave no coefficient to show")
    names.sort(key=lambda name: [not each for each in matches("order", order, name)])
    return {name: rows[name] for name in names}


def _coefficient_rows(
    rows: Mapping[str, list[Any]], labels: Mapping[str, str], digits: Digits, se_below: bool
) -> list[Row]:
    def cells(row: list[float] | None) -> list[str]:
        if row is None:
            return [""] * (1 + se_below)
        pair = [digits.text(row[0]) + stars(row[3]).strip(), f"({digits.text(row[1])})"]
        return pair if se_below else [" ".join(pair)]

    columns = [[c for row in fit for c in cells(row)] for fit in zip(*rows.values(), strict=True)]
    if se_below:
        columns = list(map(at_their_points, columns))
    names = [text for name in rows for text in [coefficient_text(name, labels), ""][: 1 + se_below]]
    return list(zip(names, zip(*columns, strict=True), strict=True))


def _header_rows(headers: object, count: int) -> Iterator[Row]:
    if headers is not None:
        for label, row in (headers if isinstance(headers, Mapping) else {"": headers}).items():
            cells = [row] * count if isinstance(row, str) else one_for_each("headers", row, count)
            yield str(label), checked_texts("headers", cells)


def _effect_rows(
    models: Sequence[AbsorbedFit], labels: Mapping[str, str], widths: Sequence[int]
) -> Iterator[Row]:
    if effects := dict.fromkeys(name for fit in models for name in fit.effects):
        yield "Fixed-Effects:", ["-" * width for width in widths]
    for name in effects:
        label = labels.get(name, "-".join(labels.get(part, part) for part in name.split("^")))
        yield label, ["Yes" if name in fit.effects else "No" for fit in models]


def _family_row(models: Sequence[AbsorbedFit]) -> list[Row]:
    families = [fit.title.split()[0] for fit in models]
    return [("Family", families)] if len(set(families)) > 1 else []


def _errors_row(
    models: Sequence[AbsorbedFit], labels: Mapping[str, str], widths: Sequence[int]
) -> list[Row]:
    kinds = [fit.covariance_label if fit.kept else "--" for fit in models]
    are_clustered = all(kind.startswith("Clustered") for kind in kinds)

    def cell(kind: str, width: int) -> str:
        if kind == "Heteroskedasticity-robust" and width < len(kind):
            word = kind.removesuffix("-robust")
            return (
                f"{word}-rob." if width >= len(word) + 5 else f"{word[: max(3, width - 6)]}.-rob."
            )
        if not (clusters := re.fullmatch(r"Clustered \((.*)\)", kind)):
            return kind
        text = "by: " + " & ".join(labels.get(each, each) for each in clusters[1].split(" & "))
        return text if are_clustered or " & " in text else shortened(text, width)

    label = "S.E.: Clustered" if are_clustered else "S.E. type"
    return [] if set(kinds) == {"--"} else [(label, list(map(cell, kinds, widths)))]


def _statistic_rows(models: Sequence[AbsorbedFit], digits: Digits) -> Iterator[Row]:
    yield "Observations", [f"{fit.nobs:,}" for fit in models]
    if any(fit.is_exponential for fit in models):
        table = pd.DataFrame(map(_likelihood_statistics, models))
    else:
        second = {"wr2": "Within R2"} if any(f.effects for f in models) else {"ar2": "Adj. R2"}
        names = {"r2": "R2"} | second
        table = pd.DataFrame([fit.r2[[*names]].rename(names) for fit in models])
    for label, values in table.dropna(axis=1, how="all").items():
        yield str(label), ["--" if math.isnan(value) else digits.text(value) for value in values]


def _likelihood_statistics(fit: AbsorbedFit) -> dict[str, float]:
    """The statistics that both families have."""
    if fit.is_exponential:
        correlation, pseudo = fit.r2[["cor2", "pr2"]]
    elif math.isnan(fit.r2["r2"]):
        correlation = pseudo = math.nan
    else:
        y, weights = fit.response, fit.frame.weights
        # With instruments, fixest correlates the response with the fit of the second stage.
        correlation = (
            fit.r2["r2"] if fit.parts.instrumented else np.corrcoef(y, fit.predictor)[0, 1] ** 2
        )
        if (offset := offset_of(fit.frame, fit.offset_labels)) is not None:
            y = y - offset  # The null model keeps the offset.
        total = fit.nobs if weights is None else weights.sum()
        null = -total / 2 * (1 + np.log(2 * math.pi * np.cov(y, aweights=weights, ddof=0)))
        pseudo = 1 - float(logLik(fit)) / null
    return {"Squared Cor.": correlation, "Pseudo R2": pseudo, "BIC": BIC(fit)}
