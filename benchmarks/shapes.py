"""Look for slow shapes of data: ``python benchmarks/shapes.py [COUNT] [--seed N] [--show N]``.

The first table has shapes that tempt a solver into dense work, each beside a plain twin. Then COUNT
jobs are drawn at random. A job is a model, a formula, a size, a twist in the data and a verb, and
its time covers the fit and the verb. Its twin is the same job without the twist. R runs only the
jobs whose dense design it can factorise quickly. A few hundred jobs take several minutes.
"""

import argparse
import math
import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from timing import first_use_timer, milliseconds, print_table, r_numbers, ratio, seconds

import pylm

# The most rows × columns² for which R is asked.
MOST_WORK_FOR_R = 2e8
R_SETUP = """
for (p in c("MASS", "car", "sandwich", "lmtest", "quantreg", "splines", "broom"))
  suppressMessages(require(p, character.only = TRUE))
once <- function(job) {
  start <- Sys.time()
  job()
  as.numeric(Sys.time() - start, units = "secs")
}
quickest <- function(job) if ((first <- once(job)) > 0.2) first else min(once(job), once(job))
"""

# Each formula's right side, and its columns for each level of g.
FORMULAS = {
    "x + z": 0,
    "poly(x, 3) + ns(z, 4)": 0,
    "x * z * k": 0,
    "x + z + g": 1,
    "0 + g + x": 1,
    "x + g + h": 1,
    "region + g + x": 1,
    "C(g, contr.sum) + x": 1,
    "z + g:x": 1,
    "g * x": 2,
    "g / x + h": 2,
    "g * k + x": 3,
    "g * (x + I(x^2))": 3,
}
# The call that fits each model, in Python and in R alike.
MODELS = {
    "lm": "lm({}, data=d{})",
    "logit": "glm({}, family=binomial, data=d{})",
    "Poisson": "glm({}, family=poisson, data=d{})",
    "Gamma": 'glm({}, family=Gamma("log"), data=d{})',
    "rlm": "rlm({}, data=d{})",
    "rq": "rq({}, data=d{})",
}
ANY_MODEL = ["coef(fit)", "summary(fit)", "predict(fit, d)", "residuals(fit)"]
LEAST_SQUARES = [
    "anova(fit)",
    "Anova(fit)",
    "drop1(fit)",
    "vcov(fit)",
    "vif(fit)",
    "AIC(fit)",
    "hatvalues(fit)",
    "cooks_distance(fit)",
    "dfbetas(fit)",
    "vcovHC(fit)",
    "vcovCL(fit, d['h'])",
    "predict(fit, d, se_fit=True)",
    "predict(fit, type='terms', se_fit=True)",
    "augment(fit)",
]
LM_ONLY = ["confint(fit)", "bptest(fit)", "dwtest(fit)", "step(fit, trace=0)"]


def first_level(d):
    return d["g"] == d["g"].cat.categories[0]


def by_level(d, random):
    return random.normal(size=len(d["g"].cat.categories))[d["g"].cat.codes]


def skewed_levels(d, random):
    shares = random.permutation(1 / np.arange(1, len(levels := d["g"].cat.categories) + 1) ** 1.5)
    return pd.Categorical(random.choice(levels, len(d), p=shares / shares.sum()))


TWISTS = {
    "years": lambda d, r: d.assign(x=r.integers(2010, 2017, len(d))),
    "timestamps": lambda d, r: d.assign(x=1.7e9 + 1e7 * d["x"]),
    "mixed scales": lambda d, r: d.assign(x=1e9 * d["x"], z=1e-9 * d["z"]),
    "heavy tails": lambda d, r: d.assign(x=np.exp(3 * d["x"])),
    "few values": lambda d, r: d.assign(x=d["x"].round(), y=np.ceil(d["y"])),
    "mostly zeros": lambda d, r: d.assign(x=d["x"] * (r.random(len(d)) < 0.02)),
    "correlated": lambda d, r: d.assign(z=d["x"] + 10 ** r.uniform(-6, -2) * d["z"]),
    "constant in levels": lambda d, r: d.assign(x=by_level(d, r)),
    "nearly constant in levels": lambda d, r: d.assign(
        x=by_level(d, r) + 10 ** r.uniform(-6, -2) * d["x"]
    ),
    "no events in the first level": lambda d, r: d.assign(
        y=d["y"].mask(first_level(d), d["y"].min())
    ),
    "one row in the first level": lambda d, r: d[~(first_level(d) & d["g"].duplicated())],
    "skewed levels": lambda d, r: d.assign(g=skewed_levels(d, r)),
    "sorted": lambda d, r: d.sort_values(["g", "x"]),
    "text levels": lambda d, r: d.astype({"g": str}),
    "missing values": lambda d, r: d.assign(x=d["x"].mask(r.random(len(d)) < 0.2)),
    "uneven weights": lambda d, r: d.assign(w=np.ceil(np.exp(3 * r.normal(size=len(d))))),
}


def plain_data(model, rows, levels, random):
    x, z = random.normal(size=(2, rows))
    codes = {
        name: random.integers(n, size=rows) for name, n in {"g": levels, "h": 12, "k": 3}.items()
    }
    codes["region"] = codes["g"] // max(2, levels // 10)
    mean = np.exp(0.3 * x - 0.2 * z + random.normal(0, 0.3, levels)[codes["g"]])
    responses = {
        "logit": lambda: random.binomial(1, mean / (1 + mean)),
        "Poisson": lambda: random.poisson(mean),
        "Gamma": lambda: random.gamma(4, mean / 4),
    }
    y = responses.get(model, lambda: random.normal(np.log(mean)))()
    factors = {
        name: pd.Categorical(each).rename_categories("L{:04}".format)
        for name, each in codes.items()
    }
    return pd.DataFrame({"y": y, "x": x, "z": z, **factors})


class Job(NamedTuple):
    seed: int
    model: str
    terms: str
    rows: int
    levels: int
    twist: str
    verb: str

    @classmethod
    def draw(cls, seed):
        random = np.random.default_rng(seed)
        model = random.choice(list(MODELS), p=[0.45, 0.13, 0.13, 0.07, 0.07, 0.15])
        terms, rows = random.choice(list(FORMULAS)), random.choice([200, 3000, 10_000, 40_000])
        most_levels = min(rows // 20, 600 if model == "lm" else 200) / max(FORMULAS[terms], 1)
        levels = max(4, round(most_levels ** random.uniform(0.5, 1)))
        verbs = ANY_MODEL + LEAST_SQUARES * (model not in ("rq", "rlm")) + LM_ONLY * (model == "lm")
        return cls(
            seed, model, terms, rows, levels, random.choice(list(TWISTS)), random.choice(verbs)
        )

    def data(self, twisted):
        random = np.random.default_rng(self.seed)
        plain = plain_data(self.model, self.rows, self.levels, random)
        return TWISTS[self.twist](plain, random) if twisted else plain

    def fit_call(self, d, quote=repr):
        weights = f", weights={quote('w')}" * ("w" in d)
        return MODELS[self.model].format(quote(f"y ~ {self.terms}"), weights)

    def seconds(self, twisted):
        """NaN if the job is refused, as `rq` refuses aliased columns."""
        scope = {name: getattr(pylm, name) for name in pylm.__all__} | {"d": self.data(twisted)}
        job = eval(f"lambda: (lambda fit: {self.verb})({self.fit_call(scope['d'])})", scope)
        try:
            first = seconds(job)
        except pylm.PylmError:
            return math.nan
        return first if first > 1 else min(seconds(job), seconds(job))

    def in_r(self, d):
        verb = self.verb.replace("_", ".").replace("True", "TRUE")
        # Verbs that refit look for the data beside the formula.
        fit = f"d <<- d{self.seed}; fit <- {self.fit_call(d, str)}"
        return f"quickest(function() {{{fit}; {verb}}})"

    @property
    def suits_r(self):
        return self.rows * (15 + self.levels * FORMULAS[self.terms]) ** 2 < MOST_WORK_FOR_R


def r_times(jobs):
    frames = {job: job.data(twisted=True) for job in jobs if job.suits_r}
    named = {f"d{job.seed}": d for job, d in frames.items()}
    expressions = [job.in_r(d) for job, d in frames.items()]
    found = r_numbers(expressions, R_SETUP, **named) if expressions else []
    return dict.fromkeys(jobs, math.nan) | dict(zip(frames, found, strict=True))


def hunt(count, seed, shown):
    jobs = [Job.draw(seed + k) for k in range(count)]
    ours = {job: job.seconds(twisted=True) for job in jobs}
    jobs = [job for job in jobs if not math.isnan(ours[job])]
    twins, theirs = {job: job.seconds(twisted=False) for job in jobs}, r_times(jobs)
    headers = ["seed", "model", "terms", "rows", "levels", "twist", "verb"]
    headers += ["pylm (ms)", "pylm / twin", "R / pylm"]
    for name, others in {"its twin": twins, "R": theirs}.items():
        slowness = {job: ours[job] / others[job] for job in jobs if not math.isnan(others[job])}
        if not slowness:
            continue
        middle = np.median([*slowness.values()])
        print(
            f"Of {len(slowness)} jobs, the median takes {middle:.2f} times as long as {name} does."
            " These are the slowest.\n"
        )
        table = [
            [
                *job,
                milliseconds(ours[job]),
                ratio(ours[job], twins[job]),
                ratio(theirs[job], ours[job]),
            ]
            for job in sorted(slowness, key=slowness.get, reverse=True)[:shown]
        ]
        print_table(table, headers)


def known_cliffs(rows=60_000):
    def data(levels, model="lm"):
        return plain_data(model, rows, levels, np.random.default_rng(levels))

    def table_of(formula, d, model=pylm.lm):
        return lambda: pylm.summary(model(formula, data=d)).coefficients

    random, poisson = np.random.default_rng(0), partial(pylm.glm, family=pylm.poisson)
    years, counts, wide = TWISTS["years"](data(350), random), data(350, "Poisson"), data(1000)
    no_events = [counts.assign(y=counts["y"] * (counts["g"].cat.codes != k)) for k in (0, 7)]
    nearly_constant = wide.assign(x=by_level(wide, random) + 1e-5 * wide["x"])
    fit = (refit := partial(pylm.lm, "y ~ x + z + g", data(1500)))()
    jobs = {
        "`y ~ g * year`, 350 levels, years near 2013": (
            "centred years",
            *(table_of("y ~ g * x", d) for d in (years, years.eval("x = x - 2013"))),
        ),
        "Poisson, 350 levels, no events in the reference level": (
            "none in another level",
            *(table_of("y ~ x + g", d, poisson) for d in no_events),
        ),
        "a covariate nearly constant within 1,000 levels": (
            "a plain one",
            *(table_of("y ~ x + g", d) for d in (nearly_constant, wide)),
        ),
        "`hatvalues`, 1,500 levels": ("the fit", lambda: pylm.hatvalues(fit), refit),
        "`vcovCL`, 1,500 levels": ("the fit", lambda: pylm.vcovCL(fit, "~g"), refit),
        "`vcovHC`, 1,500 levels": ("the fit", lambda: pylm.vcovHC(fit), refit),
    }
    table, timer = [], first_use_timer(fit)
    for name, (twin, *both) in jobs.items():
        ours, plain = map(timer, both)
        table.append([name, milliseconds(ours), twin, milliseconds(plain), ratio(ours, plain)])
    print_table(table, [f"job, {rows:,} rows", "pylm (ms)", "twin", "twin (ms)", "job / twin"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("count", nargs="?", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first job")
    parser.add_argument("--show", type=int, default=8, help="how many of the slowest to list")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    known_cliffs()
    hunt(asked.count, asked.seed, asked.show)


if __name__ == "__main__":
    main()
