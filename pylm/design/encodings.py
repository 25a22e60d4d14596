"""What is learned about one predictor: a number's column names, or a factor's levels and coding."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pylm.design.frames import Frame, ModelFrame
from pylm.design.limits import check_not_an_id, check_width
from pylm.design.misread import refuse_numbers_read_as_text
from pylm.errors import ArgumentError, DataError, did_you_mean
from pylm.linalg.layout import Coding, Contrasts, Indicators
from pylm.rlang.functions.contrasts import contrast_matrix, default_contrasts
from pylm.rlang.python_data.columns import contrast_spec
from pylm.rlang.values.coercion import as_factor, recode, respelled
from pylm.rlang.values.collation import sort_text
from pylm.rlang.values.kinds import Codes, Factor, Logical, Matrix, Text
from pylm.syntax.deparse import variable_label
from pylm.syntax.terms import Terms
from pylm.syntax.tree import Call, Expr

_TREATMENT_LEVELS = {"contr.treatment": slice(1, None), "contr.SAS": slice(-1)}


@dataclass(frozen=True, slots=True)
class Numeric:
    """A numeric predictor. The name of each of its columns is `label` and one of `suffixes`."""

    label: str
    suffixes: tuple[str, ...] = ("",)


@dataclass(frozen=True, slots=True)
class Categorical:
    """A factor. `contrasts` is R's name for them, or their matrix."""

    label: str
    levels: tuple[str, ...]
    contrasts: str | Matrix

    def coding(self, full: bool) -> tuple[Coding, Sequence[str]]:
        """The coding, and the suffixes of its columns. `full` gives a dummy for each level."""
        count = len(self.levels)
        # Treatment contrasts only pick levels, which needs no matrix however many there are.
        name = self.contrasts if isinstance(self.contrasts, str) else ""
        if picked := slice(None) if full else _TREATMENT_LEVELS.get(name):
            return Indicators(count, np.arange(count)[picked]), self.levels[picked]
        matrix = contrast_matrix(self.contrasts, self.levels)
        return Contrasts(matrix.values), _column_names(matrix)

    def codes(self, frame: ModelFrame) -> Codes:
        """The rows' codes, matched to the levels by label."""
        factor = frame.occurring(self.label, is_learning=False)
        if factor.levels == self.levels:
            return factor.codes
        known = set(self.levels)
        labels = tuple(respelled(level, known) for level in factor.levels)
        if new := set(labels) - known:
            listed = ", ".join(f"'{level}'" for level in sort_text(new)[:5])
            hint = did_you_mean(min(new), self.levels) if len(new) == 1 else ""
            raise DataError(
                f"factor '{self.label}' has a level that was not fitted: {listed}{hint}"
            )
        return recode(factor.codes, labels, self.levels)


Encoding = Numeric | Categorical


def learn_encoding(
    label: str,
    expr: Expr,
    frame: Frame,
    contrasts: Mapping[str, str | Matrix],
    keep_unused_levels: bool,
) -> Encoding:
    value = frame.variables[label].value
    if isinstance(value, Matrix):
        return Numeric(label, _column_names(value) if value.values.shape[1] != 1 else ("",))
    if not isinstance(value, Factor | Text | Logical):
        return Numeric(label)
    if isinstance(value, Logical) or (keep_unused_levels and isinstance(value, Factor)):
        factor = replace(as_factor(value), levels=getattr(value, "levels", ("FALSE", "TRUE")))
    else:
        factor = frame.levels(label)
    if isinstance(value, Text) and not isinstance(expr, Call):
        refuse_numbers_read_as_text(label, frame)
    check_width({label: len(factor.levels)})
    if not keep_unused_levels:
        check_not_an_id(label, len(factor.levels), frame.size)
    if len(factor.levels) < 2:
        raise DataError(
            f"contrasts need a factor with 2 or more levels, but '{label}' has only"
            f" {', '.join(map(repr, factor.levels)) or 'NA'} in the rows that are used"
        )
    levels = sort_text(factor.levels) if isinstance(value, Text) else factor.levels
    asked = contrasts.get(variable_label(expr), factor.contrasts) if contrasts else factor.contrasts
    return Categorical(label, levels, default_contrasts(factor) if asked is None else asked)


def read_contrasts(asked: object, terms: Terms, frame: Frame) -> dict[str, str | Matrix]:
    """Check a `contrasts` argument, and give each entry as R's name or as a matrix."""
    if not isinstance(asked, Mapping):
        raise ArgumentError('\'contrasts\' must be a dict, such as {"group": "contr.sum"}')
    factors = [
        variable_label(variable)
        for label, variable in zip(terms.labels, terms.variables, strict=True)
        if isinstance(frame.variables[label].value, Factor | Text | Logical)
    ]
    for name in asked:
        if name not in factors:
            raise ArgumentError(
                f"'contrasts' names '{name}', which is not a factor in the formula"
                + did_you_mean(str(name), factors)
            )
    return {name: contrast_spec(spec, name) for name, spec in asked.items()}


def _column_names(matrix: Matrix) -> tuple[str, ...]:
    return matrix.column_names or tuple(map(str, range(1, matrix.values.shape[1] + 1)))
