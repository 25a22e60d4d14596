"""Tests of a fit's terms and coefficients."""

from pylm.inference.comparison.anova import anova
from pylm.inference.comparison.marginal_anova import Anova
from pylm.inference.hypotheses.delta_method import deltaMethod
from pylm.inference.hypotheses.linear_hypothesis import linearHypothesis, matchCoefs
from pylm.inference.hypotheses.nested import lrtest, waldtest
from pylm.inference.tables.compare_coefs import compareCoefs
from pylm.models.manova import manova

__all__ = [
    "Anova",
    "anova",
    "compareCoefs",
    "deltaMethod",
    "linearHypothesis",
    "lrtest",
    "manova",
    "matchCoefs",
    "waldtest",
]
