"""The arguments that `model_table`, `compareCoefs` and `etable` have in common."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError
from pylm.fits.dispatch import refuse
from pylm.fits.fit import Fit
from pylm.fits.parametric import ParametricFit
from pylm.inference.uncertainty.covariance import CovarianceChoice
from pylm.printing.text import counted
from pylm.syntax.formulas import Formula


def single_fits(verb: str, fits: Sequence[object]) -> list[ParametricFit]:
    if not fits:
        raise ArgumentError(f"{verb}() needs at least one fit")
    single: list[ParametricFit] = []
    for fit in fits:
        if isinstance(fit, Mapping):
            names = ", names=fits" * (verb == "model_table")
            raise ArgumentError(f"for a dict of fits, write {verb}(*fits.values(){names})")
        if isinstance(fit, list | tuple):
            raise ArgumentError(f"{verb}() takes each fit as an argument: {verb}(*fits)")
        for member in fit.members if isinstance(fit, Fit) else [fit]:
            if not isinstance(member, ParametricFit):
                refuse(verb, member)
            single.append(member)
    return single


def covariances(vcov: Any, count: int) -> Sequence[CovarianceChoice]:
    """A covariance for each model. One matrix is never used for several, even if it would fit."""
    if vcov is None or callable(vcov) or isinstance(vcov, str | Formula):
        return [vcov] * count
    # A matrix may itself be a list, of rows.
    is_list = isinstance(vcov, list | tuple | pd.Series) and not any(
        isinstance(each, list | tuple | np.ndarray) and np.ndim(each) == 1 for each in vcov
    )
    if len(listed := list(vcov) if is_list else [vcov]) != count:
        raise ArgumentError(
            f"'vcov' is {f'a list of {len(vcov)}' if is_list else 'one matrix'}, but the table has"
            f" {counted(count, 'model')}; give one type, formula or function for all, or a list"
            " with a covariance for each"
        )
    return listed


def one_for_each(argument: str, given: Any, count: int) -> list[Any]:
    if not pd.api.types.is_list_like(given, allow_sets=False) or len(given := list(given)) != count:
        raise ArgumentError(f"'{argument}' must be a list of {count}, one for each column")
    return list(given)


def checked_texts(argument: str, given: Any) -> list[str]:
    """A text or a list of them, as a list. None and True add nothing."""
    if given is None or given is True:
        return []
    texts = list(given) if pd.api.types.is_list_like(given) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise ArgumentError(f"'{argument}' must be a text or a list of texts, not {given!r}")
    return texts


def checked_dict(argument: str, given: object) -> Mapping[object, object]:
    if given is not None and not isinstance(given, Mapping | pd.Series):
        raise ArgumentError(f"'{argument}' must be a dict, not {type(given).__name__}")
    return {} if given is None else dict(given.items())
