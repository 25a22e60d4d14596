"""What is added to a picture, its settings, and the files that it goes to."""

from pylm.plots.adding.areas import polygon, rect
from pylm.plots.adding.guides import axis, box, grid, plot_new, plot_window, rug
from pylm.plots.adding.legends import legend
from pylm.plots.adding.strokes import arrows, segments
from pylm.plots.adding.writing import mtext, text, title
from pylm.plots.base.files import dev_off, graphics_off, jpeg, pdf, png, svg
from pylm.plots.base.palettes import adjustcolor, gray, grey, rainbow, rgb
from pylm.plots.base.parameters import layout, par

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
