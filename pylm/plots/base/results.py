"""Results of drawing that hold R's numbers, and also lead to their picture."""

from __future__ import annotations

from typing import Any

import numpy as np

from pylm.errors import ArgumentError
from pylm.plots.base.pages import Axes, Figure
from pylm.printing.record import Record


class _WithPicture:
    ax: Axes | None = None

    @property
    def figure(self) -> Figure:
        """The figure that was drawn on, as matplotlib's axes give it."""
        if self.ax is None:
            raise ArgumentError("nothing was drawn, so there is no figure")
        return self.ax.figure.figure


class Drawn(_WithPicture):
    """A result that R returns invisibly, which Python cannot do.

    Once it is drawn its ``repr`` is a single line. ``print`` and `rprint` give all of it.
    """

    def _outline(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return super().__repr__()

    def __repr__(self) -> str:
        return str(self) if self.ax is None else f"<{self._outline()}>"


class Chart(Drawn, Record):
    """The numbers behind a picture."""

    field_names = "ax figure"


class Midpoints(_WithPicture, np.ndarray[Any, np.dtype[np.float64]]):
    """The positions of bars. Arithmetic on them gives plain arrays."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))
