"""Time marginal means and multiple comparisons beside R: ``python benchmarks/means.py [ROWS]``.

Each job includes printing, since R computes its intervals and tests only then.
"""

import sys

import numpy as np
import pandas as pd
from timing import first_use_timer, milliseconds, print_table, r_seconds, ratio

from pylm import binomial, cld, confint, emmeans, emtrends, glht, glm, lm, mcp, pairs, summary

R_SETUP = """
for (package in c("emmeans", "multcomp")) suppressMessages(require(package, character.only = TRUE))
fit <- lm(y ~ a * b + a * x + c, data = d)
additive <- lm(y ~ a + b + x, data = d)
logistic <- glm(s ~ a + b + x, binomial, d)
"""


def make_frame(rows):
    random = np.random.default_rng(0)
    sizes = {"a": 4, "b": 3, "c": 2}
    codes = {name: random.integers(0, size, rows) for name, size in sizes.items()}
    x = random.normal(size=rows)
    y = x + (codes["a"] + codes["b"]) * 5 / rows**0.5 + random.normal(size=rows)
    factors = {name: pd.Categorical([f"{name}{k}" for k in each]) for name, each in codes.items()}
    return pd.DataFrame(factors).assign(x=x, y=y, s=(y > 0) * 1)


def compare(rows):
    d = make_frame(rows)
    fit, additive = lm("y ~ a * b + a * x + c", d), lm("y ~ a + b + x", d)
    logistic = glm("s ~ a + b + x", binomial, d)
    jobs = {
        "emmeans(fit, ~ a | b)": lambda: emmeans(fit, "~ a | b"),
        "confint(pairs(emmeans(fit, ~ a | b)))": lambda: confint(pairs(emmeans(fit, "~ a | b"))),
        'emmeans(logistic, pairwise ~ a, type = "response")': lambda: emmeans(
            logistic, "pairwise ~ a", type="response"
        ),
        'emtrends(fit, ~ a | b, "x")': lambda: emtrends(fit, "~ a | b", "x"),
        'summary(glht(additive, mcp(a = "Tukey")))': lambda: summary(
            glht(additive, mcp(a="Tukey"))
        ),
        'confint(glht(additive, mcp(a = "Dunnett")))': lambda: confint(
            glht(additive, mcp(a="Dunnett"))
        ),
        'cld(glht(additive, mcp(a = "Tukey")))': lambda: cld(glht(additive, mcp(a="Tukey"))),
    }
    timer = first_use_timer(fit, additive, logistic)
    ours = [timer(lambda job=job: repr(job())) for job in jobs.values()]
    theirs = r_seconds([f"capture.output(print({job}))" for job in jobs], R_SETUP, d=d)
    return [
        [f"`{job}`", f"{rows:,}", milliseconds(mine), milliseconds(other), ratio(other, mine)]
        for job, mine, other in zip(jobs, ours, theirs, strict=True)
    ]


def main(rows=100_000):
    print_table(compare(100) + compare(rows), ["job", "rows", "pylm (ms)", "R (ms)", "speed-up"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
