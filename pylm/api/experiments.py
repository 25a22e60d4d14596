"""The analysis of variance of designed experiments."""

from pylm.inference.dummy_coef import dummy_coef
from pylm.models.aov.model import aov
from pylm.models.aov.replications import replications
from pylm.models.aov.tables import model_tables
from pylm.models.aov.tukey import TukeyHSD

__all__ = ["TukeyHSD", "aov", "dummy_coef", "model_tables", "replications"]
