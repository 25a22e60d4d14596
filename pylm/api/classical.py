"""The classical tests."""

from pylm.htests.chi_squared import chisq_test
from pylm.htests.correlation import cor_test
from pylm.htests.deviations import fligner_test, leveneTest
from pylm.htests.fisher import fisher_test
from pylm.htests.kolmogorov import ks_test
from pylm.htests.multiplicity import p_adjust
from pylm.htests.normality import shapiro_test
from pylm.htests.oneway import kruskal_test, oneway_test
from pylm.htests.pairwise import pairwise_t_test
from pylm.htests.power import power_anova_test, power_t_test
from pylm.htests.proportions import binom_test, prop_test
from pylm.htests.rates import poisson_test
from pylm.htests.student import t_test
from pylm.htests.variances import bartlett_test, var_test
from pylm.htests.wilcoxon import wilcox_test

__all__ = [
    "bartlett_test",
    "binom_test",
    "chisq_test",
    "cor_test",
    "fisher_test",
    "fligner_test",
    "kruskal_test",
    "ks_test",
    "leveneTest",
    "oneway_test",
    "p_adjust",
    "pairwise_t_test",
    "poisson_test",
    "power_anova_test",
    "power_t_test",
    "prop_test",
    "shapiro_test",
    "t_test",
    "var_test",
    "wilcox_test",
]
