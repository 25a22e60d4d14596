"""Everyday shapes of `lm` and `glm` beside R: ``python benchmarks/everyday.py [ROWS ...]``."""

import sys
import warnings

import numpy as np
import pandas as pd
from timing import first_use_timer, milliseconds, print_table, r_seconds, ratio

import pylm

NUMBERS = "a + b + c + e"


def table(formula, more="", model="lm", data="d"):
    """The same table of coefficients in Python and in R. `more` is (name, quoted expression)."""
    python, r = (f', {more[0]}="{more[1]}"', f", {more[0]} = {more[1]}") if more else ("", "")
    family = ", family = poisson" * (model == "glm")
    return (
        f'summary({model}("{formula}", data={data}{family}{python})).coefficients',
        f"summary({model}({formula}, data = d{family}{r}))$coefficients",
    )


JOBS = {
    "numbers": table(f"y ~ {NUMBERS}"),
    "categoricals": table("y ~ a * g + h"),
    "text columns": table("y ~ a * s + b"),
    "`factor()` of integers": table("y ~ a + factor(i)"),
    "integer columns": table("count ~ i + j"),
    "missing values": table(f"y ~ {NUMBERS} + gaps"),
    "weights": table(f"y ~ {NUMBERS}", ("weights", "w")),
    "`subset`": table(f"y ~ {NUMBERS}", ("subset", "a > -1 & s != 'c'")),
    "`log` and `I`": table("y ~ log(w) + a + I(a^2)"),
    "`poly`": table("y ~ poly(a, 3) + b"),
    "`ns`": table("y ~ ns(a, 4) + b"),
    "strongly correlated": table(f"y ~ {NUMBERS} + twin"),
    "aliased": table(f"y ~ {NUMBERS} + I(a - b)"),
    "Polars input": table("y ~ a * s + b", data="polars_d"),
    "Poisson `glm`": table("count ~ a + b + g", model="glm"),
    "print a summary": ("repr(summary(fit))", "capture.output(summary(fit))"),
    "`predict` one row": ("predict(fit, one)", "predict(fit, one)"),
    "`predict` all rows": ("predict(fit, d)", "predict(fit, d)"),
    "one bootstrap draw": (
        'coef(lm("y ~ a + b", d.iloc[sample(n, n, True) - 1]))',
        "coef(lm(y ~ a + b, d[sample(n, n, TRUE), ]))",
    ),
    "`model_matrix`": ('model_matrix("~ a * g + b", d)', "model.matrix(~ a * g + b, d)"),
    "`update`": ('update(fit, ". ~ . + c")', "update(fit, . ~ . + c)"),
}


def make_data(rows):
    random = np.random.default_rng(2)
    d = pd.DataFrame({name: random.normal(size=rows) for name in "abce"})
    return d.assign(
        y=1 + d["a"] - d["b"] + random.normal(size=rows),
        g=pd.Categorical(random.choice(list("pqrs"), rows)),
        h=pd.Categorical(random.choice(list("ABCDEFGHIJ"), rows)),
        s=random.choice(list("abcde"), rows),
        i=random.integers(6, size=rows),
        j=random.integers(1000, size=rows),
        count=random.poisson(np.exp(1 + d["a"] / 3)),
        w=random.uniform(1, 3, rows),
        gaps=np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
        twin=d["a"] + 1e-4 * random.normal(size=rows),
    )


def compare(rows):
    d = make_data(rows)
    scope = {name: getattr(pylm, name) for name in pylm.__all__}
    scope |= {"d": d, "n": rows, "one": d.head(1), "fit": pylm.lm("y ~ a + b + g", d)}
    jobs = dict(JOBS)
    try:
        import polars

        scope["polars_d"] = polars.from_pandas(d)
    except ImportError:
        del jobs["Polars input"]
    timer = first_use_timer(scope["fit"])
    ours = [timer(eval(f"lambda: {python}", scope)) for python, _ in jobs.values()]
    setup = "library(splines); n <- nrow(d); one <- head(d, 1); fit <- lm(y ~ a + b + g, d)"
    theirs = r_seconds([r for _, r in jobs.values()], setup, d=d)
    return dict(zip(jobs, zip(ours, theirs, strict=True), strict=True))


def main(sizes):
    warnings.simplefilter("ignore")
    results = [compare(rows) for rows in sizes]
    lines = [
        [name]
        + [
            cell
            for ours, theirs in (result[name] for result in results)
            for cell in (milliseconds(ours), ratio(theirs, ours))
        ]
        for name in results[0]
    ]
    print_table(lines, ["job", *(h for n in sizes for h in (f"{n:,} rows (ms)", "R / pylm"))])


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [100, 5000, 1_000_000])
