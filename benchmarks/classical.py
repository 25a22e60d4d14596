"""Time the classical tests beside R and SciPy: ``python benchmarks/classical.py [ROWS]``.

The last column compares pylm with the faster of the two. R's job is skipped where it needs minutes.
"""

import math
import sys
import warnings

import numpy as np
import pandas as pd
from scipy import stats
from timing import best_seconds, milliseconds, print_table, r_seconds, ratio

import pylm
from pylm.htests.ranks import _from_generating_function

R_SETUP = """
x <- d$x; y <- d$y; g <- d$g; h <- d$h; two <- d$two; p <- d$p; n <- nrow(d)
counts <- table(g, h); k <- sum(x > 0); train <- cbind(x, y); test <- head(train, 2000) + 0.1
"""
# R compares every pair for Kendall's tau.
QUADRATIC, MOST_FOR_QUADRATIC = "kendall", 20_000
FEW_ROWS = 1000


def make_frame(rows):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, rows))

    def factor_of(levels):
        return pd.Categorical.from_codes(random.permutation(rows) % len(levels), list(levels))

    groups = {"g": factor_of("abcd"), "h": factor_of("uv"), "two": factor_of("st")}
    return pd.DataFrame({"x": x, "y": y, "p": random.random(rows), **groups})


def jobs_for(d):
    """Each job in R, with pylm's and SciPy's."""
    x, y, p = (d[name].to_numpy() for name in "xyp")
    g, h, two, n, k = d["g"], d["h"], d["two"], len(d), int((x > 0).sum())
    train = np.column_stack([x, y])
    test = train[:2000] + 0.1

    def by(factor):
        codes = factor.array.codes
        return [y[codes == code] for code in range(codes.max() + 1)]

    def table(a, b):
        return stats.contingency.crosstab(a.array.codes, b.array.codes).count

    return {
        "t.test(x, y)": (
            lambda: pylm.t_test(x, y),
            lambda: stats.ttest_ind(x, y, equal_var=False).confidence_interval(),
        ),
        "t.test(y ~ two, d)": (
            lambda: pylm.t_test("y ~ two", d),
            lambda: stats.ttest_ind(*by(two), equal_var=False).confidence_interval(),
        ),
        "var.test(x, y)": (lambda: pylm.var_test(x, y), None),
        "cor.test(x, y)": (
            lambda: pylm.cor_test(x, y),
            lambda: stats.pearsonr(x, y).confidence_interval(),
        ),
        'cor.test(x, y, method = "spearman")': (
            lambda: pylm.cor_test(x, y, method="spearman"),
            lambda: stats.spearmanr(x, y),
        ),
        'cor.test(x, y, method = "kendall")': (
            lambda: pylm.cor_test(x, y, method="kendall"),
            lambda: stats.kendalltau(x, y),
        ),
        "wilcox.test(x, y)": (lambda: pylm.wilcox_test(x, y), lambda: stats.mannwhitneyu(x, y)),
        "wilcox.test(x)": (lambda: pylm.wilcox_test(x), lambda: stats.wilcoxon(x)),
        "ks.test(x, y)": (lambda: pylm.ks_test(x, y), lambda: stats.ks_2samp(x, y)),
        'ks.test(x, "pnorm")': (lambda: pylm.ks_test(x, "pnorm"), lambda: stats.kstest(x, "norm")),
        "oneway.test(y ~ g, d, var.equal = TRUE)": (
            lambda: pylm.oneway_test("y ~ g", d, var_equal=True),
            lambda: stats.f_oneway(*by(g)),
        ),
        "kruskal.test(y, g)": (lambda: pylm.kruskal_test(y, g), lambda: stats.kruskal(*by(g))),
        "bartlett.test(y, g)": (lambda: pylm.bartlett_test(y, g), lambda: stats.bartlett(*by(g))),
        "fligner.test(y, g)": (lambda: pylm.fligner_test(y, g), lambda: stats.fligner(*by(g))),
        "car::leveneTest(y, g)": (lambda: pylm.leveneTest(y, g), lambda: stats.levene(*by(g))),
        "pairwise.t.test(y, g)": (lambda: pylm.pairwise_t_test(y, g), None),
        'p.adjust(p, "BH")': (
            lambda: pylm.p_adjust(p, "BH"),
            lambda: stats.false_discovery_control(p),
        ),
        "chisq.test(g, h)": (
            lambda: pylm.chisq_test(g, h),
            lambda: stats.chi2_contingency(table(g, h)),
        ),
        "fisher.test(two, h)": (
            lambda: pylm.fisher_test(two, h),
            # SciPy's interval takes half a minute on many rows.
            (lambda: stats.contingency.odds_ratio(table(two, h)).confidence_interval())
            if n <= FEW_ROWS
            else None,
        ),
        "binom.test(k, n)": (
            lambda: pylm.binom_test(k, n),
            lambda: stats.binomtest(k, n).proportion_ci(),
        ),
        "class::knn(train, test, g, 3)": (lambda: pylm.knn(train, test, g, 3), None),
    }


def jobs_on_counts(d):
    """The jobs that do not see the rows."""
    counts, k, n = pd.crosstab(d["g"], d["h"]), int((d["x"] > 0).sum()), len(d)
    ours = {
        "chisq.test(counts, simulate.p.value = TRUE)": lambda: pylm.chisq_test(counts, sim=True),
        "fisher.test(counts)": lambda: pylm.fisher_test(counts),
        "prop.test(k, n)": lambda: pylm.prop_test(k, n),
        "power.t.test(NULL, 1, power = 0.9)": lambda: pylm.power_t_test(None, 1, power=0.9),
        "power.anova.test(4, 5, 1, 3)": lambda: pylm.power_anova_test(4, 5, 1, 3),
    }
    independence = (lambda: pylm.chisq_test(counts), lambda: stats.chi2_contingency(counts))
    return {"chisq.test(counts)": independence} | {job: (own, None) for job, own in ours.items()}


def pylm_seconds(job):
    """pylm keeps the exact distributions of rank statistics, which the peers find in each call."""
    return best_seconds(lambda: (_from_generating_function.cache_clear(), job()))


def compare(rows):
    jobs = jobs_for(d := make_frame(rows))
    jobs |= jobs_on_counts(d) if rows <= FEW_ROWS else {}
    in_r = [job for job in jobs if QUADRATIC not in job or rows <= MOST_FOR_QUADRATIC]
    r_times = dict(zip(in_r, r_seconds(in_r, R_SETUP, d=d), strict=True))
    for job, (ours, peer) in jobs.items():
        own, r = pylm_seconds(ours), r_times.get(job, math.nan)
        scipy = best_seconds(peer) if peer else math.nan
        times = map(milliseconds, (own, r, scipy))
        yield [f"`{job}`", f"{rows:,}", *times, ratio(float(np.fmin(r, scipy)), own)]


def main(rows=200_000):
    warnings.simplefilter("ignore", pylm.PylmWarning)
    headers = ["job", "rows", "pylm (ms)", "R (ms)", "SciPy (ms)", "speed-up"]
    print_table([*compare(40), *compare(rows)], headers)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
