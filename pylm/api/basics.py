"""R's vectors, matrices, factors, summaries, printing and options."""

from pylm.errors import PylmError, PylmWarning
from pylm.printing import rprint
from pylm.rlang.public.binding import cbind, rbind
from pylm.rlang.public.data_frames import data_frame, expand_grid
from pylm.rlang.public.factors import cut, factor, levels, relevel
from pylm.rlang.public.grouping import gl, interaction
from pylm.rlang.public.matrices import cov2cor, diag, kappa, outer, solve
from pylm.rlang.public.names import colnames, rownames
from pylm.rlang.public.positions import order, which, which_max, which_min
from pylm.rlang.public.rounding import format_pval, rround, signif
from pylm.rlang.public.statistics import cor, cov, mean, median, quantile, sd, var
from pylm.rlang.public.vectors import c, diff, rep, seq
from pylm.settings import options

__all__ = [
    "PylmError",
    "PylmWarning",
    "c",
    "cbind",
    "colnames",
    "cor",
    "cov",
    "cov2cor",
    "cut",
    "data_frame",
    "diag",
    "diff",
    "expand_grid",
    "factor",
    "format_pval",
    "gl",
    "interaction",
    "kappa",
    "levels",
    "mean",
    "median",
    "options",
    "order",
    "outer",
    "quantile",
    "rbind",
    "relevel",
    "rep",
    "rownames",
    "rprint",
    "rround",
    "sd",
    "seq",
    "signif",
    "solve",
    "var",
    "which",
    "which_max",
    "which_min",
]
