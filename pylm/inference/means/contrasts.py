"""`contrast` and `pairs`: comparisons among marginal means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pylm.arguments import checked_flag, positions_of
from pylm.errors import ArgumentError, match_choice
from pylm.fits.dispatch import dispatch
from pylm.floats import Floats, as_floats
from pylm.inference.hypotheses.expressions import listed
from pylm.inference.hypotheses.named_numbers import in_order_of
from pylm.inference.means.contrast_families import FAMILIES, ContrastFamily, Contrasts, Labels
from pylm.inference.means.estimates import Estimates, check_size
from pylm.inference.means.results import MeansList, MeansTable, source_of
from pylm.inference.means.scales import SCALES, is_logarithm
from pylm.inference.means.summaries import Settings
from pylm.inference.means.variables import (
    Variable,
    Variables,
    by_groups,
    combinations_of,
    known_names,
    on_rows,
)
from pylm.matching import call_matched, signature_of
from pylm.printing.numbers import number_text
from pylm.rlang.values.coercion import read_number
from pylm.rlang.values.kinds import Codes

_OPERATOR = re.compile(r"[-+/*]")
_LOG_ODDS_RATIO = SCALES["log"]._replace(name="log odds ratio")


class Comparison(NamedTuple):
    """What `contrast` was asked for. `options` are the family's own, such as `ref`."""

    family: ContrastFamily
    name: str = "contrast"
    ratios: bool = True
    enhance_levels: Any = True
    options: Mapping[str, Any] = {}


def contrast(
    object: MeansTable | MeansList,
    method: Any = "eff",
    interaction: Any = False,
    by: Any = ...,
    offset: Any = None,
    scale: Any = None,
    name: str = "contrast",
    *,
    simple: Any = None,
    ratios: bool = True,
    enhance_levels: Any = True,
    **options: Any,
) -> Any:
    """Contrasts, or any linear functions, of marginal means.

    Parameters
    ----------
    object : result of `emmeans`, `emtrends` or `contrast`
        The estimates to compare.
    method : str, dict or DataFrame, default "eff"
        The coefficients of each contrast by its name, or a family. These are the families, with
        their default adjustments:

        - "pairwise", "revpairwise" and "tukey": all differences (Tukey's).
        - "trt.vs.ctrl", "trt.vs.ctrl1", "trt.vs.ctrlk" and "dunnett": each less a control
          (Dunnett's).
        - "eff" and "del.eff": each less the mean of all, or of the others (false discovery rate).
        - "consec" and "mean_chg": each less the one before, or the mean after a cut less the mean
          before it (multivariate t).
        - "poly", "opoly", "helmert" and "identity" (none).
    interaction : bool, str, list or dict, default False
        A family for each factor, which gives contrasts of contrasts. True takes `method` for all.
    by : str or list of str, optional
        The variables within whose levels to compare. By default they are those of `object`; None
        means none.
    offset, scale : float or array_like, optional
        Each contrast is multiplied by `scale`, and `offset` is added.
    name : str, default "contrast"
        The heading of the contrasts' labels.
    simple : str or list of str, optional
        The variables to compare, in place of `by`. "each" gives a table for each variable.
    ratios : bool, default True
        Whether differences of logarithms and logits go back to ratios and odds ratios.
    enhance_levels : bool or list of str, default True
        The variables whose names go before their levels. True means those with numbers for levels.
    **options
        The options of the summary, such as `adjust` and `type`, as listed under `emmeans`. Also the
        family's: `exclude` or `include`, levels by name or by number from 1; `reverse`; `ref`, the
        control; `wts`, for effects; `max_degree`, for polynomials; and `scores`, for "opoly".

    Returns
    -------
    MeansTable
        As from `emmeans`, with tests in place of intervals.

    Examples
    --------
    >>> means = emmeans(lm("weight ~ group", data=PlantGrowth), "group")
    >>> contrast(means, {"treated": [-1, 0.5, 0.5], "between": [0, -1, 1]})
     contrast estimate    SE df t.ratio p.value
     treated    0.0615 0.241 27   0.255  0.8009
     between    0.8650 0.279 27   3.103  0.0045
    <BLANKLINE>
    """
    estimates, inherited = source_of(object, "contrast()")
    variables = estimates.variables
    if isinstance(simple, str) and simple == "each" and "each" not in variables:
        within = partial(contrast, object, method, interaction, by, offset, scale, name)
        options |= {"ratios": ratios, "enhance_levels": enhance_levels}
        return MeansList(
            {f"simple contrasts for {each}": within(simple=each, **options) for each in variables}
        )
    if simple is not None:
        by = [each for each in variables if each not in known_names("simple", simple, variables)]
    by = inherited.by if by is ... else known_names("by", by, variables)
    for_summary, for_family = split_options(options, Settings._fields)
    steps = _steps(method, interaction, variables, by, name)
    if not steps or not steps[0][0]:
        raise ArgumentError("there is nothing to compare: every variable is in 'by'")
    for compared, label, family in steps:
        rest = [each for each in estimates.variables if each not in compared]
        if "wts" in for_family:
            levels = combinations_of(variables, compared)
            for_family["wts"] = in_order_of(levels, "wts", options["wts"])
        comparison = Comparison(
            family, label, ratios, interaction is False and enhance_levels, for_family
        )
        estimates = compare(estimates, by if interaction is False else rest, comparison)
    if interaction is not False:
        estimates = _in_order(estimates, [*(label for _, label, _ in steps[::-1]), *by])
    if scale is not None or offset is not None:
        estimates = _rescaled(estimates, by, scale, offset)
    adjust = steps[0][2].adjust if interaction is False else "none"
    settings = Settings((False, True), inherited.level, adjust, by, "none", inherited.type)
    settings = settings._replace(df=inherited.df).updated(for_summary, estimates, "contrast()")
    return MeansTable.of(estimates, settings)


def pairs(x: Any, *arguments: Any, **options: Any) -> Any:
    """Compare every pair of marginal means, for the public `pairs`."""
    general = _pairs_of_means if isinstance(x, MeansTable | MeansList) else None
    return dispatch("pairs", general, x, *arguments, **options)


def _pairs_of_means(x: MeansTable, reverse: bool = False, **options: Any) -> Any:
    method = "revpairwise" if checked_flag("reverse", reverse) else "pairwise"
    return call_matched(contrast, (x, method), options, "pairs()")


def split_options(
    options: Mapping[str, Any], names: Sequence[str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options that spell or start one of `names`, and the others."""
    ours = {key for key in options for name in names if name.startswith(key.rstrip("_"))}
    return {k: options[k] for k in ours}, {k: v for k, v in options.items() if k not in ours}


def family_of(method: Any, levels: Sequence[str] = ()) -> ContrastFamily:
    """A family by its name, or the user's own contrasts of `levels`."""
    if isinstance(method, str):
        return FAMILIES[match_choice("method", method, list(FAMILIES))]
    if isinstance(method, list | tuple) and method and all(map(np.ndim, method)):
        rows = [as_floats("method", in_order_of(levels, "method", row)) for row in method]
        method = {f"c({', '.join(map(number_text, row))})": row for row in rows}
    if not isinstance(method, Mapping | pd.DataFrame) or not len(method):
        raise ArgumentError(
            "'method' must name a family, such as \"pairwise\", or be a dict of coefficients"
        )
    given = {
        str(name): as_floats(str(name), in_order_of(levels, str(name), row))
        for name, row in method.items()
    }

    def make(labels: Labels) -> Contrasts:
        for name, row in given.items():
            if len(row) != len(labels) or not np.isfinite(row).all():
                raise ArgumentError(
                    f"the contrast '{name}' needs {len(labels)} numbers, one for each of"
                    f" {listed(labels)}"
                )
        return list(given), np.array([*given.values()])

    return ContrastFamily(make)


def _steps(
    method: Any, interaction: Any, variables: Variables, by: Sequence[str], name: str
) -> list[tuple[Sequence[str], str, ContrastFamily]]:
    """For each round of contrasts: the variables that it compares, its heading and its family."""
    names = [each for each in variables if each not in by]
    if not isinstance(name, str):
        raise ArgumentError(f"'name' must be a string, not {type(name).__name__}")
    if not isinstance(interaction, bool | Iterable):
        raise ArgumentError("'interaction' must be True, False, or a family for each factor")
    if interaction is False:
        return [(names, name, family_of(method, combinations_of(variables, names)))]
    if isinstance(interaction, Mapping):
        named = known_names("interaction", list(interaction), names)
        if len(named) < len(names):
            raise ArgumentError(f"'interaction' needs a family for each of {', '.join(names)}")
        methods = dict(interaction)
    else:
        given = [method] if interaction is True else interaction
        given = [given] if isinstance(given, str) else list(given)
        methods = {each: given[k % len(given)] for k, each in enumerate(names if given else ())}
    return [
        (
            [each],
            f"{each}_{how if isinstance(how, str) else 'custom'}",
            family_of(how, combinations_of(variables, [each])),
        )
        for each, how in reversed(methods.items())
    ]


def compare(estimates: Estimates, by: Sequence[str], comparison: Comparison) -> Estimates:
    """The contrasts within each combination of the `by` variables."""
    compared = [name for name in estimates.variables if name not in by]
    labels = _labels(estimates, compared, comparison.enhance_levels)
    names: list[str] = []
    functions, offsets, firsts = [], [], []
    sum_to_zero, unknown = True, np.isnan(estimates.offsets)
    for rows in by_groups(estimates.variables, by):
        own_names, matrix = _coefficients([labels[row] for row in rows], comparison)
        check_size("the contrasts", len(names) + len(matrix), estimates.functions.shape[1])
        names += own_names
        functions.append(_product(matrix, estimates.functions[rows]))
        known = matrix @ np.nan_to_num(estimates.offsets[rows])
        offsets.append(np.where((matrix != 0) @ unknown[rows], np.nan, known))
        firsts += [rows[0]] * len(matrix)
        sum_to_zero &= bool((np.abs(matrix.sum(axis=1)) < 1e-3).all())
    if not names:
        raise ArgumentError(f"there is nothing to compare: {', '.join(compared)} has one level")
    scaled = _on_contrast_scale(
        estimates, sum_to_zero and checked_flag("ratios", comparison.ratios)
    )
    heading = comparison.name + "1" * (comparison.name in by)
    kept = on_rows(estimates.variables, np.array(firsts), by)
    return replace(
        scaled,
        variables={heading: Variable.of_labels(names), **kept},
        functions=np.concatenate(functions),
        offsets=np.concatenate(offsets),
        counts=np.ones(len(names)),
        name="estimate",
        nesting={},
        terms=(),
        contrasted=tuple(compared),
        contrast_headings=(*estimates.contrast_headings, heading),
        pairwise_by=frozenset(by) if comparison.family.adjust == "tukey" else None,
    )


def _product(matrix: Floats, functions: Floats) -> Floats:
    """The product, without the rounding error that would make a zero look inestimable."""
    product = matrix @ functions
    product[np.abs(product) < 1e-14 * np.abs(functions).max(axis=0)] = 0.0
    return product


def _labels(estimates: Estimates, compared: Sequence[str], enhance: Any) -> list[str]:
    columns = []
    for name in compared:
        labels = estimates.variables[name].labels
        if isinstance(enhance, bool):
            is_named = enhance and not any(np.isnan(read_number(each)) for each in set(labels))
        else:
            is_named = name in known_names("enhance_levels", enhance, estimates.variables)
        columns.append([name + label for label in labels] if is_named else labels)
    return [" ".join(parts) for parts in zip(*columns, strict=True)]


def _coefficients(labels: Labels, comparison: Comparison) -> Contrasts:
    """A family's contrasts among the levels that its options include."""
    make, options = comparison.family.make, dict(comparison.options)
    exclude, include = options.pop("exclude", None), options.pop("include", None)
    if exclude is not None and include is not None:
        raise ArgumentError("give 'exclude' or 'include', not both")
    used = sorted(set(positions_of("include", include, labels)))
    if exclude is not None:
        used = sorted(set(used).difference(positions_of("exclude", exclude, labels)))
    if options.get("ref") is not None and "ref" in signature_of(make).names:
        controls = positions_of("ref", options["ref"], labels)
        if not controls or not set(controls) <= set(used):
            raise ArgumentError("'ref' must be a level that is not excluded")
        options["ref"] = [used.index(k) + 1 for k in controls]
    if len(set(np.diff(used).tolist())) > 1 and options.get("scores") is None:
        # The levels that are left keep their places, which are then not evenly spaced.
        if "scores" in signature_of(make).names:
            options["scores"] = used
        elif "max_degree" in signature_of(make).names:
            raise ArgumentError('"poly" needs levels that are evenly spaced; use "opoly"')
    if len(used) < 2 and comparison.family.description not in ("contrasts", "Identity"):
        return [], np.empty((0, len(labels)))
    pairs = len(used) * (len(used) - 1) // 2 if comparison.family.adjust == "tukey" else len(used)
    check_size("the contrasts", pairs, len(labels))
    shown = [f"({labels[k]})" if _OPERATOR.search(labels[k]) else labels[k] for k in used]
    names, matrix = call_matched(make, (shown,), options, "this family of contrasts")
    full = np.zeros((len(matrix), len(labels)))
    full[:, used] = matrix
    return names, full


def _on_contrast_scale(estimates: Estimates, as_ratios: bool) -> Estimates:
    """Differences of logarithms and logits can be transformed back. No others can."""
    if (scale := estimates.scale("link")) is None:
        return replace(estimates, lost_scale="")
    is_odds = scale.name in ("logit", _LOG_ODDS_RATIO.name)
    if not (as_ratios and (is_odds or is_logarithm(scale))):
        return replace(estimates, link=None, transformation=None, lost_scale=scale.name)
    outer = estimates.link and estimates.transformation
    return replace(
        estimates,
        link=_LOG_ODDS_RATIO if is_odds else scale,
        # The square of a ratio of roots is the ratio; other transformations do not carry over.
        transformation=outer if outer and outer.name in ("identity", "sqrt") else None,
        response_name="odds.ratio" if is_odds else "ratio",
    )


def _in_order(estimates: Estimates, names: Sequence[str]) -> Estimates:
    variables = {name: estimates.variables[name] for name in names}
    order: Codes = np.lexsort([variable.codes for variable in variables.values()])
    return replace(estimates, variables=variables, pairwise_by=None).on_rows(order)


def _rescaled(estimates: Estimates, by: Sequence[str], scale: Any, offset: Any) -> Estimates:
    numbers = np.empty((2, len(estimates)))
    given = {"scale": 1 if scale is None else scale, "offset": 0 if offset is None else offset}
    for row, (name, value) in zip(numbers, given.items(), strict=True):
        for rows in by_groups(estimates.variables, by):
            if len(values := as_floats(name, value)) not in (1, len(rows)):
                raise ArgumentError(f"'{name}' has {len(values)} values, for {len(rows)} contrasts")
            row[rows] = values
    functions, offsets = estimates.functions * numbers[0, :, None], estimates.offsets * numbers[0]
    return replace(estimates, functions=functions, offsets=offsets + numbers[1])
