"""Carry out a command. All is worked out before any is written, so a fault leaves no half."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pylm
from pylm.cli.arguments import ABSORBING, UsageError
from pylm.cli.inputs import Input, load, load_new_rows
from pylm.cli.results import Results, fit_results, matrix_results, save_plots
from pylm.errors import FormulaError, did_you_mean, warn
from pylm.inference.structure import model_matrix
from pylm.models.glm.families import as_family, negative_binomial
from pylm.models.glm.family import Family
from pylm.settings import whole_number
from pylm.syntax.calls import with_arguments
from pylm.syntax.parser import parse
from pylm.syntax.spelling import QUOTED
from pylm.syntax.terms import Terms, sides, variable_names
from pylm.syntax.tree import Argument, Call, Expr, Name, Number, String

_BY_PARTITION = ("lm", "glm", "glm.nb")
_COLUMNS_LISTED = 12


def run(arguments: Namespace) -> Results:
    flags = {name: value for name, value in vars(arguments).items() if value is not None}
    if "digits" in flags:
        whole_number("digits", arguments.digits)
    if flags.get("predict") == "-" and arguments.files in ([], ["-"]):
        raise UsageError("FILE and --predict cannot both be standard input")
    sides(parse(arguments.formula))
    quoted = {name: flags[name] for name in QUOTED if name in flags}
    values, spellings = _model_options(flags)
    texts = [*quoted.values(), *(text for text in [flags.get("vcov", "")] if "~" in text)]
    names = {name for text in texts for name in variable_names(parse(text))}
    # In fixest's i(), a prefix makes a column a factor.
    names |= {name.removeprefix("i.") for name in names if arguments.command in ABSORBING}
    source = load(arguments.files, names, arguments.reading)
    with source.progress():
        try:
            if arguments.command == "matrix":
                data = source.in_memory()
                return matrix_results(model_matrix(**quoted, data=data, scope={}), data, flags)
            return _analyse(source, quoted | values, spellings, flags)
        except FormulaError as error:
            raise _with_nearest_column(error, source.like.attrs["header"]) from None


def _analyse(
    source: Input, options: Mapping[str, Any], spellings: Mapping[str, Expr], flags: dict[str, Any]
) -> Results:
    command = flags["command"]
    needs_rows = command not in _BY_PARTITION or "plot" in flags or "vcov" in flags
    data = source.in_memory() if needs_rows else source.data
    model = getattr(pylm, command.replace(".", "_"))
    if command in ABSORBING:
        # These drop the rows whose cluster is missing, and note all that they drop.
        fit = model(**options, vcov=flags.pop("vcov", None), data=data, notes=False, scope={})
        for note in fit.notes:
            warn(note)
    else:
        fit = model(**options, data=data, scope={})
    fit = _respelt(fit, {**spellings, "data": Name(source.name or "data"), "scope": None})
    new_rows = None
    if "predict" in flags:
        names = _predictor_names(fit.terms) | {*variable_names(parse(flags.get("offset", "0")))}
        for word, part in fit.terms.parts if command in ABSORBING else ():
            names |= _predictor_names(part) if word not in ("clusters", "instruments") else set()
        new_rows = load_new_rows(flags["predict"], names, source, flags["reading"])
    results = fit_results(fit, new_rows, flags)
    if "plot" in flags:
        save_plots(fit, flags["plot"])
    return results


def _predictor_names(terms: Terms) -> set[str]:
    used = {*terms.offsets, *terms.predictors}
    return {name for at in used for name in variable_names(terms.variables[at])}


def _model_options(flags: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Expr]]:
    """The arguments that only some models take, and how an R user would have written them."""
    if "family" in flags:
        family = parse(flags["family"])
        return {"family": _family(family)}, {"family": family}
    if taus := flags.get("tau"):
        several = Call("c", tuple(Argument(Number(tau)) for tau in taus))
        return {"tau": taus}, {"tau": several if len(taus) > 1 else Number(taus[0])}
    if method := flags.get("method"):
        return {"method": method}, {"method": String(method)}
    return {}, {}


def _family(written: Expr) -> Family:
    match written:
        case Name(name) | String(name) | Call(name, ()):
            return as_family(name)
        case Call(name, (Argument(Name(link) | String(link), None | "link"),)):
            return as_family(name, link)
        case Call("negative.binomial", (Argument(Number(theta), None | "theta"),)):
            return negative_binomial(theta)
    raise UsageError('--family takes a name, with or without a link: "binomial(link = probit)"')


def _respelt(fit: Any, changes: Mapping[str, Expr | None]) -> Any:
    """The fit, and any that it holds, with other arguments in the Call line."""
    call = with_arguments(fit.origin.call, changes, tuple(fit.origin.arguments))
    held = tuple(_respelt(each, changes) for each in fit.members if each is not fit)
    return replace(fit, origin=replace(fit.origin, call=call), **{"fits": held} if held else {})


def _with_nearest_column(error: FormulaError, header: list[str]) -> FormulaError:
    """The evaluator can offer only the columns that were read, which are those in use."""
    unknown = re.match(r"object '(.*?)' not found(?=$|; did you mean)", str(error))
    if not unknown:
        return error
    listed = ", ".join(header[:_COLUMNS_LISTED]) + ", ..." * (len(header) > _COLUMNS_LISTED)
    hint = did_you_mean(unknown[1], header) or f"; the columns are {listed}"
    return FormulaError(unknown[0] + hint)
