"""What all fitted models share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from pylm.design.frames import Frame, ModelFrame
from pylm.design.missing import missingness_note
from pylm.errors import ArgumentError, FieldError, user_frame
from pylm.fits.origin import Origin
from pylm.fits.request import Request
from pylm.fits.responses import numeric_response
from pylm.fits.storage import pickled
from pylm.fits.storage.records import MODELS
from pylm.floats import Floats
from pylm.habits import advice_for_fit, is_calling
from pylm.printing.labels import named_vector
from pylm.printing.record import Record
from pylm.results.row_numbers import rows_index
from pylm.syntax.deparse import deparse_lines
from pylm.syntax.formulas import Formula, update_formula
from pylm.syntax.terms import Terms
from pylm.syntax.tree import Call, Expr

# The variables that keep what they learned in the terms of a fit, as they do in R.
_LEARNERS = ("poly", "ns", "bs", "scale")


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Record):
    """A fitted model. A new one supplies `function`, `stored`, `estimate` and `render`.

    Its own version of a verb is a method, such as ``own_confint``. The other verbs work through
    the subclasses in this package, which are protocols.
    """

    #: The name of the public function that makes it.
    function: ClassVar[str]
    #: Its name in a pickle, which is `function` unless that makes more than one kind of fit.
    stored_as: ClassVar[str]
    #: The attributes that a pickle keeps, by their names there. A class lists those that it adds.
    stored: ClassVar[Mapping[str, str]]
    #: What its formulas may hold beside terms: "|" between parts, or calls such as "Error".
    specials: ClassVar[tuple[str, ...]] = ()
    #: The arguments that R takes through ``...``, which a Call line shows in the order written.
    dots: ClassVar[tuple[str, ...]] = ()
    #: False for a fit to a function or a bare sample, whose `frame` refuses to be read.
    has_formula: ClassVar[bool] = True
    field_names = "anova call formula na_action terms"
    origin: Origin
    frame: Frame
    """A model that is fitted to ``request.frame()`` declares this again, as a `ModelFrame`."""
    anova: pd.DataFrame | None = field(default=None, kw_only=True)
    """The path that `step` took to this fit."""

    @classmethod
    def estimate(cls, request: Request) -> Self:
        raise NotImplementedError

    def refitted(self, request: Request) -> Self:
        """The same kind of model, fitted to another request."""
        return cast(Self, type(self.members[0]).estimate(request))

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "stored" in vars(cls):
            cls.stored = {
                k: v for base in cls.__mro__[::-1] for k, v in vars(base).get("stored", {}).items()
            }
            if "function" in vars(cls):
                cls.stored_as = vars(cls).get("stored_as", cls.function)
                MODELS[cls.stored_as] = cls

    def _abbreviated(self, name: str) -> Any:
        is_called = is_calling(user_frame()[0])
        advice = advice_for_fit(getattr(type(self), "stored_as", "several"), name, is_called)
        if advice and (is_called or not any(each.startswith(name) for each in dir(self))):
            raise FieldError(advice)
        return super()._abbreviated(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickled(self)

    def __copy__(self) -> Self:
        # A fit never changes, and copying through pickle would drop the data's other columns.
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def members(self) -> Sequence[Fit]:
        """The single fits, where one call gave several."""
        return (self,)

    @property
    def description(self) -> str:
        return f"a fit from {self.function}()"

    def refusal(self, verb: str) -> ArgumentError:
        return ArgumentError(f"{verb}() does not apply to {self.description}")

    @property
    def call(self) -> Formula:
        return Formula(self.origin.call)

    @property
    def terms(self) -> Terms:
        return self._terms

    @cached_property
    def _terms(self) -> Terms:
        terms, variables = self.frame.terms, self.frame.variables
        learned = {
            label: variables[label].plan
            for label, variable in zip(terms.labels, terms.variables, strict=True)
            if isinstance(variable, Call) and variable.function in _LEARNERS and label in variables
        }
        return terms.carrying(self.origin.bindings, learned)

    @property
    def formula(self) -> Formula:
        return Formula(self.frame.terms.formula, self.origin.bindings)

    @property
    def nobs(self) -> int:
        return self.frame.observations

    @property
    def na_action(self) -> pd.Series[int] | None:
        """The numbers, from 1, of the rows that were dropped as incomplete; None if none were."""
        if not self.frame.omitted:
            return None
        frame = self.frame.in_memory()
        assert frame.complete is not None
        dropped = np.flatnonzero(~frame.complete)
        labels = rows_index(frame.data_index, frame.selected)[dropped]
        return named_vector(dropped + 1, labels)

    @property
    def deviance_family(self) -> str:
        """The family whose deviance this fit has. Only fits of one family can be compared."""
        return "gaussian"

    def response_and_weights(self) -> Callable[[ModelFrame], tuple[Floats, Floats | None]]:
        """A function that reads these from the fit's frame, or from one partition of it."""
        return lambda part: (numeric_response(part), part.weights)

    def updated_formula(self, change: Expr) -> Expr:
        """`change`, in which ``.`` stands for that side of this fit's formula."""
        return update_formula(self.formula.expr, change, self.specials)

    def call_text(self) -> str:
        return "\n".join(deparse_lines(self.origin.call))

    def omission_text(self) -> str:
        return missingness_note(self.frame.omitted)
