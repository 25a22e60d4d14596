"""A figure for notebooks. Importing this module imports matplotlib."""

from matplotlib import pyplot
from matplotlib.figure import Figure


class ShownOnce(Figure):
    """A figure that closes when a notebook shows it.

    A notebook shows a cell's value and then every open figure, so it would otherwise appear twice.
    """

    def _repr_html_(self) -> None:
        pyplot.close(self)
