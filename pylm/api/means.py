"""Marginal means and multiple comparisons."""

from pylm.inference.means.contrasts import contrast
from pylm.inference.means.emmeans import emmeans, emtrends, lsmeans, regrid
from pylm.inference.means.glht import glht
from pylm.inference.means.letters import cld
from pylm.inference.means.mcp import mcp
from pylm.inference.means.simultaneous import adjusted

__all__ = [
    "adjusted",
    "cld",
    "contrast",
    "emmeans",
    "emtrends",
    "glht",
    "lsmeans",
    "mcp",
    "regrid",
]
