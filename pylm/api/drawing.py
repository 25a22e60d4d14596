"""What is added to a picture, its settings, and the files that it goes to."""

from pylm.plots.parameters import layout, par

__all__ = ["layout", "par"]
