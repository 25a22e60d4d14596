"""What is added to a picture, its settings, and the files that it goes to."""

from pylm.plots.areas import polygon, rect
from pylm.plots.files import dev_off, graphics_off, jpeg, pdf, png, svg
from pylm.plots.guides import axis, box, grid, plot_new, plot_window, rug
from pylm.plots.legends import legend
from pylm.plots.palettes import adjustcolor, gray, grey, rainbow, rgb
from pylm.plots.parameters import layout, par
from pylm.plots.strokes import arrows, segments
from pylm.plots.writing import mtext, text, title

__all__ = [
    "adjustcolor",
    "arrows",
    "axis",
    "box",
    "dev_off",
    "graphics_off",
    "gray",
    "grey",
    "grid",
    "jpeg",
    "layout",
    "legend",
    "mtext",
    "par",
    "pdf",
    "plot_new",
    "plot_window",
    "png",
    "polygon",
    "rainbow",
    "rect",
    "rgb",
    "rug",
    "segments",
    "svg",
    "text",
    "title",
]
