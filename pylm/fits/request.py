"""The arguments of a call of a model, and the frame and the design that they give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from pylm.design.designs import Design, learn_design
from pylm.design.encodings import read_contrasts
from pylm.design.frames import Frame, ModelFrame, build_frame
from pylm.design.missing import action_name
from pylm.design.views import plain_names
from pylm.errors import ArgumentError, DataError, FormulaError
from pylm.fits.origin import Context, Origin
from pylm.rlang.environment import Environment
from pylm.rlang.python_data.arrays import snapshot
from pylm.rlang.python_data.tables import Data, as_data
from pylm.rlang.values.kinds import is_missing
from pylm.syntax.formulas import formula_text
from pylm.syntax.terms import Terms, terms_of
from pylm.syntax.tree import Call

T = TypeVar("T")
F = TypeVar("F", bound=Frame)


class Request:
    """A call of a model function, on its way to becoming a fit.

    `caller` is the user's `Scope`; `captured` is what an earlier fit took.
    Where it `inherits_contrasts` from that fit, they may name factors that have left the formula.
    """

    def __init__(
        self,
        call: Call,
        arguments: Mapping[str, Any],
        caller: Any,
        captured: Mapping[str, object] | None = None,
        context: Context | None = None,
        specials: tuple[str, ...] = (),
        inherits_contrasts: bool = False,
    ) -> None:
        self.call, self.context, self.specials = call, context or Context(), specials
        self.inherits_contrasts = inherits_contrasts
        self.arguments = {name: _kept(name, value) for name, value in arguments.items()}
        self.data: Data | None = self.arguments.get("data")
        header = None if self.data is None else self.data.header
        self._environment = Environment(header, caller, captured)

    def __getitem__(self, argument: str) -> Any:
        return self.arguments[argument]

    def rename(self, old: str, new: str) -> None:
        """Read the argument `old` as if it had been written `new`."""
        self.arguments |= {new: self[old], old: None}
        written = (replace(a, name=new) if a.name == old else a for a in self.call.arguments)
        self.call = replace(self.call, arguments=tuple(written))
        sources = {new if name == old else name: s for name, s in self.context.sources.items()}
        self.context = self.context._replace(sources=sources)

    @property
    def environment(self) -> Environment:
        """Where to evaluate expressions on all the rows, which must be in memory."""
        self._check_in_memory()
        return self._environment

    def _check_in_memory(self) -> None:
        if self.data is not None:
            self.data.in_memory()

    def origin(self) -> Origin:
        """Call this once every expression has been evaluated."""
        used = frozenset(self._environment.columns_used)
        sources, homes, learned = self.context
        context = Context(sources, {**homes, **self._environment.homes}, learned)
        return Origin(self.call, self.arguments, self._environment.captured, used, context)

    def any_frame(self, formula: str | Terms | None = None) -> Frame:
        """The frame of the model's formula, or of another, with no check that it can be fitted."""
        given, data, learned = self.arguments, self.data, self.context.learned
        terms = formula or given["formula"]
        if not isinstance(terms, Terms):
            terms = terms_of(terms, None if data is None else data.header.names, self.specials)
        na_action = action_name(given.get("na_action"))
        return build_frame(data, terms, self._environment, na_action, given, learned)

    def frame(self, formula: str | Terms | None = None) -> ModelFrame:
        """The `checked_frame` in memory. A Dask frame is refused before any of it is read."""
        self._check_in_memory()
        return checked_frame(self.any_frame(formula).in_memory())

    def fit(self, estimate: Callable[[Request, Frame], T]) -> T:
        """`estimate` on a checked frame of either kind. The checks share its first pass."""
        frame = self.any_frame()
        return frame.run(lambda: estimate(self, checked_frame(frame)))

    def design(self, frame: Frame, keep_unused_levels: bool = False) -> Design:
        asked = self.arguments.get("contrasts")
        if isinstance(asked, Mapping) and self.inherits_contrasts:
            asked = {name: asked[name] for name in plain_names(frame).values() if name in asked}
        contrasts = {} if asked is None else read_contrasts(asked, frame.terms, frame)
        return learn_design(frame.terms, frame, contrasts, keep_unused_levels)


def checked_frame(frame: F) -> F:
    """`frame`, which must have a response, some rows, finite numbers and valid weights."""
    if not frame.terms.has_response:
        raise FormulaError("the formula needs a response on the left of '~'")
    if not frame.size:
        raise DataError(f"no rows are left to fit: {_why_empty(frame)}")
    for label in frame.infinite:
        if label in frame.labels_in_use:
            what = "missing or infinite" if frame.na_action == "na.pass" else "infinite"
            why = "under na_pass" if frame.na_action == "na.pass" else "(Inf)"
            raise DataError(f"'{label}' has {what} values {why}, which cannot be fitted")
    least, greatest = frame.weight_range
    if least < 0:
        raise ArgumentError("'weights' must not be negative")
    if greatest == 0:
        raise DataError("no rows are left to fit: all the weights are zero")
    return frame


def _kept(name: str, value: Any) -> Any:
    """An argument as a fit keeps it, safe from the user's later edits."""
    if name == "formula":
        # Text would lose the order of terms(keep_order=True).
        is_unsorted = isinstance(value, Terms) and list(value.order) != sorted(value.order)
        return value.carrying(None, None) if is_unsorted else formula_text(value)
    if value is None:
        return None
    if name == "data":
        return as_data(value)
    return value if isinstance(value, str | float | int) else snapshot(value)


def _why_empty(frame: Frame) -> str:
    if isinstance(frame, ModelFrame) and not len(frame.data_index):
        return "the data are empty"
    if not frame.omitted:
        return "'subset' picks none"
    gaps: Counter[str] = frame.reduce(_gaps, lambda a, b: a + b)
    worst = max(gaps, key=gaps.__getitem__, default="subset")
    return f"every row has a missing value, most often in '{worst}'"


def _gaps(frame: ModelFrame) -> Counter[str]:
    return Counter({k: int(is_missing(value).sum()) for k, (value, _) in frame.variables.items()})
