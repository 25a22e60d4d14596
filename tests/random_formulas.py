"""Compare random formulas with live R: ``python -m tests.random_formulas COUNT [FIRST_SEED]``.

Each seed draws one call of `lm` on synthetic data, which the first seed picks. Its printed fit and
summary, its coefficients' names and values, and its predictions for new rows must be R's, or both
must refuse it.
"""

import re
import sys
import warnings
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from random import Random

import numpy as np
import pandas as pd

import pylm
from pylm.errors import PylmError
from tests.cases import user_scope
from tests.record_r import ask_r

NUMBERS = ["x", "z", "pos", "big", "count", "holes", "`odd name`", "dotted.name", "größe"]
COMPLETE = [name for name in NUMBERS if name != "holes"]
POSITIVE = ["pos", "big", "größe"]
FACTORS = ["g", "h", "text", "flag", "grade", "gaps", "spare"]
RESPONSES = [*["y"] * 6, "log(pos + 1)", "I(y - z)", "sqrt(abs(y))", "y * 100", "y2", "y > 5"]
RESPONSES += ["cbind(y, y2)"]

NUMERIC_TERMS = """
log({p}); sqrt({p}); log({p}, 2); log10({p}); exp({p} / 1000); log1p({p}); I(1 / {p}); abs({n})
I({n}^2); I({n} * {p}); I({n} - 2 * {p}); I(-{n}); sin({n}); tanh({n} / 50); round({n}); floor({n})
I({n} %% 3); I({n} %/% 2); pmax({n}, 1); pmin({n}, {p}); ifelse({n} > 1, {p}, 0); as.numeric(flag)
poly({c}, 2); poly({c}, 3); poly({c}, 1); poly({c}, degree = 2); poly({n}, 2, raw = TRUE)
poly({c}, k); poly(x, z, degree = 2); polym(x, pos, degree = 2, raw = TRUE); poly(log({p}), 2)
scale({n}); scale({n}, scale = FALSE); scale({n}, center = FALSE); scale(z, center = 1)
scale(cbind(x, z)); cbind(x, pos); cbind(u = z, v = z^2); findInterval({n}, c(0, 1, 3))
ns({n}, 2); ns({n}, df = 3); ns(x, knots = c(-0.5, 0.5)); ns({n}, df = 3, intercept = TRUE)
ns(z, df = 3, Boundary.knots = c(0, 4)); splines::ns({p}, 2); bs({n}); bs({n}, df = 4)
bs({n}, df = 3, degree = 1); bs(x, knots = 0, degree = 2); bs(z, 4, Boundary.knots = c(0, 4))
I({n} * (g == "a")); sign({n}); signif({n}, 2); pnorm(x); qlogis({p} / 5000); as.integer({n})
I(({n} - 1) * ({n} > 1)); log({n}); rowMeans(cbind(x, z)); nchar(text); I(2^-x); I(flag + 1)
"""
FACTOR_TERMS = """
factor(code); as.factor(code); ordered(code); factor({f}); as.ordered(h); I({n} > 1); (x > 0 & flag)
factor(code, levels = c(8, 2, 4)); factor(code, levels = c(2, 8)); factor(h, exclude = "hi")
factor(code, labels = c("s", "m", "l")); factor(code, labels = "c"); addNA(gaps); is.na(holes)
factor(gaps, exclude = NULL); relevel(g, "b"); relevel(factor(text), ref = 2); droplevels(spare)
interaction(h, flag); interaction(g, h, drop = TRUE, sep = "_"); I(text == "Ant"); I(!flag)
I(g %in% c("a", "c")); ifelse(x > 0, "up", "down"); as.character(code); factor(z > 2)
cut({n}, c(-Inf, 1, Inf)); cut(x, c(-1, 0, 1, 9), right = FALSE); cut(z, c(-9, 2, 9), c("l", "r"))
cut(pos, c(0, 1, 2, 99), ordered_result = TRUE); C({g}, sum); C({g}, helmert); C({g}, contr.poly)
C({g}, contr.SAS); C({g}, base = 2); C(g, poly, 1); C(g, contr.treatment(3, base = 3))
C(g, c(1, 0, -1)); C(factor(code), "contr.sum"); C(grade, contr.poly, scores = c(1, 2, 4, 8))
paste(h, code); toupper(text); I(xor(flag, x > 0)); I(holes > 1 | flag); grepl("e", text)
"""
# R learns these afresh from new rows, wrongly, so predictions are held to its fitted values.
LEARNED_TERMS = """
cut({n}, 3); cut({n}, 2, labels = FALSE); cut({c}, 3, dig.lab = 2, right = FALSE); as.numeric(g)
cut(x, quantile(x), include.lowest = TRUE); I({c} - mean({c})); I({c} / sd({c})); I(scale({c})^2)
I({c} > median({c})); I(holes - mean(holes, na.rm = TRUE)); I({p} / max({p})); reorder(g, z)
"""
SHAPES = """
A; A + B; A + B + C; A + B + C + D; A * B; A * B + C; A:B; A + A:B; B + A:B; A:B + C; A/B; A/(B + C)
A + B %in% A; A %in% B; (A + B)^2; (A + B + C)^2; (A + B + C)^2 - A:B; A * B - A; A * B * C; A:B:C
(A + B):C; (A + B)/C; A * (B + C); A + B - B; A:B + B:C; A + A:B + A:B:C; C + B:A + A; A/B/C
A * B - A:B; A + B + offset(z / 2); A:B + A:C + offset(log(pos)); (A + B) * (C + D) - A:C; A + A
"""
INTERCEPTS = [*["{}"] * 8, "{} - 1", "0 + {}", "{} + 0", "-1 + {}", "1 + {}", "0 + {} + 1"]
WEIGHTS = ["pos", "1/pos", "count", "abs(holes)"]
SUBSETS = ["x > -1", 'g != "c"', "1:90", "-(1:10)", "holes < 2", "flag | z > 1", "code != 4"]
CONTRASTS = ["contr.sum", "contr.helmert", "contr.SAS", "contr.poly", "contr.treatment"]

# Where R refuses the new rows together, it says so and predicts those that it can.
R_PREDICTIONS = """
predictions <<- function(fit) tryCatch(predict(fit, later), error = function(e) {
  cat("refused")
  one <- function(row) as.matrix(predict(fit, later[c(row, row), ]))[1, ]
  do.call(rbind, lapply(seq_len(nrow(later)), function(row) tryCatch(one(row), error = \\(e) NA)))
})
"""


def choices(table):
    return [entry.strip() for entry in re.split("[;\n]", table) if entry.strip()]


def synthetic(rows, seed):
    random = np.random.default_rng(seed)

    def pick(*levels):
        return random.permutation(np.resize(levels, rows + 7))[:rows]

    def with_gaps(column):
        return pd.Series(column).mask(random.random(rows) < 0.08)

    grades = ["poor", "fair", "good", "best"]
    frame = pd.DataFrame(
        {
            "x": random.normal(size=rows).round(4),
            "z": random.normal(2, 1.5, rows).round(3),
            "pos": (random.gamma(2, 1, rows) + 0.05).round(3),
            "big": random.uniform(500, 4000, rows).round(1),
            "count": random.poisson(3, rows),
            "holes": with_gaps(random.normal(1, 2, rows).round(3)),
            "odd name": random.uniform(-2, 5, rows).round(3),
            "dotted.name": random.standard_t(5, rows).round(4),
            "größe": random.lognormal(0, 0.7, rows).round(4),
            "code": pick(2, 4, 8),
            "g": pd.Categorical(pick("a", "b", "c")),
            "h": pd.Categorical(pick("lo", "hi"), ["lo", "hi"]),
            "text": pick("bee", "Ant", "Cow", "éel"),
            "flag": pick(True, False),
            "grade": pd.Categorical(pick(*grades), grades, ordered=True),
            "gaps": with_gaps(pick("p q", "r-s", "10")).astype("category"),
            "spare": pd.Categorical(pick("u", "w"), ["t", "u", "v", "w"]),
        }
    )
    frame["y"] = (4 + frame.x + frame.z * frame.flag + random.normal(0, 2, rows)).round(4)
    frame["y2"] = with_gaps((frame.big / 1e6 + random.normal(0, 1e-3, rows)).round(7))
    return frame


def r_frame(frame):
    def vector(values):
        texts = ("NA" if pd.isna(v) else f'"{v}"' if isinstance(v, str) else v for v in values)
        return f"c({', '.join(map(str, texts))})".replace("True", "TRUE").replace("False", "FALSE")

    def column(values):
        if values.dtype != "category":
            return vector(values)
        maker = "ordered" if values.cat.ordered else "factor"
        return f"{maker}({vector(values)}, {vector(values.cat.categories)})"

    columns = ", ".join(f"`{name}` = {column(values)}" for name, values in frame.items())
    return f"data.frame({columns}, check.names = FALSE)"


@dataclass
class Draw:
    r: str
    py: str
    replays_in_r: bool


def draw(seed):
    random = Random(seed)
    pick = random.choice
    tables = [NUMBERS, FACTORS, *map(choices, (NUMERIC_TERMS, FACTOR_TERMS, LEARNED_TERMS))]
    shape, terms, learned = pick(choices(SHAPES)), {}, False
    for slot in sorted(set(shape) & set("ABCD")):
        table = random.choices(tables, [4, 6, 5, 5, 1])[0]
        learned |= table is tables[-1]
        names = {"n": NUMBERS, "c": COMPLETE, "p": POSITIVE, "f": FACTORS, "g": ["g", "h", "grade"]}
        terms[slot] = pick(table).format(**{key: pick(some) for key, some in names.items()})
    right = pick(INTERCEPTS).format(re.sub("[ABCD]", lambda slot: terms[slot[0]], shape))
    if random.random() < 0.02:
        right = f". - y2 - holes + {right}"
    formula = f"{pick(RESPONSES)} ~ {right}"
    r, py = [formula, "data = d"], [repr(formula), "data=d"]
    for name, expressions in (("subset", SUBSETS), ("weights", WEIGHTS)):
        if random.random() < 0.2:
            expression = pick(expressions)
            r.append(f"{name} = {expression}")
            py.append(f"{name}={expression!r}")
    if random.random() < 0.1:
        r.append("na.action = na.exclude")
        py.append("na_action=na_exclude")
    plain = [term for term in terms.values() if term in FACTORS]
    if plain and random.random() < 0.25:
        name, contrasts = pick(plain), pick(CONTRASTS)
        r.append(f'contrasts = list({name} = "{contrasts}")')
        py.append(f'contrasts=dict({name}="{contrasts}")')
    pair = ("contr.treatment", "contr.poly")
    if random.random() < 0.1:
        pair = (pick(CONTRASTS), pick(CONTRASTS))
    return Draw(
        f"options(contrasts = c{pair}); k <- 2; fit <- lm({', '.join(r)})",
        f"options(contrasts={pair}); k = 2; fit = lm({', '.join(py)})",
        not learned,
    )


def r_scripts(case):
    rows = "predictions(fit)" if case.replays_in_r else "head(na.omit(fitted(fit)))"
    return [
        f"{case.r}; fit; summary(fit)",
        f'{case.r}; result <- coef(fit); writeLines(c(rownames(as.matrix(result)), ""))',
        f"{case.r}; result <- {rows}",
    ]


def close(ours, theirs):
    ours, theirs = np.asarray(ours, float).ravel(), np.array(theirs)
    floor = 1e-8 * np.nanmax(np.abs(theirs), initial=1e-6)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-6, floor, equal_nan=True)


def differs_only_in_rounding(ours, theirs):
    """Whether the texts have the same words, and numbers that differ only in their last digit.

    A figure that is zero but for rounding error turns its whole column to other decimals.
    """
    number = r"(?<![\w.])-?\d+\.?\d*(?:e[-+]\d+)?"
    if set(re.sub(number, " ", ours).split()) != set(re.sub(number, " ", theirs).split()):
        return False
    mine, yours = (list(map(Decimal, re.findall(number, text))) for text in (ours, theirs))
    if len(mine) != len(yours) or mine == yours:
        return False
    return all(
        abs(a - b) <= max(Decimal(10) ** max(a.as_tuple().exponent, b.as_tuple().exponent), 1e-11)
        for a, b in zip(mine, yours, strict=True)
    )


def compare(case, printed, coefficients, predictions, data, new):
    """A verdict, which starts with "DIFFERS" unless it is explained, and the evidence."""
    scope = user_scope("") | {"d": data}
    try:
        exec(case.py, scope)
    except PylmError as error:
        if coefficients["error"]:
            return f"both refuse; R says: {coefficients['error'][:60]}", ""
        return "DIFFERS: refused", error
    if coefficients["error"]:
        return "DIFFERS: only R refuses", coefficients["error"]
    fit = scope["fit"]
    ours = pylm.coef(fit)
    if list(ours.index) != coefficients["text"].splitlines()[:-1]:
        return "DIFFERS: names", f"{list(ours.index)}\n{coefficients['text'].splitlines()}"
    if not close(ours, coefficients["values"]):
        return "DIFFERS: coefficients", f"{ours.to_numpy()}\n{coefficients['values']}"
    rows = new if case.replays_in_r else data.loc[pylm.fitted(fit).dropna().index[:6]]
    verdict = "same"
    try:
        predicted = pylm.predict(fit, rows)
    except PylmError as error:
        if not predictions["text"]:
            return "DIFFERS: predict refused", error
        verdict = "same, and both refuse to predict"
    else:
        if not close(predicted, predictions["values"]):
            return "DIFFERS: predictions", f"{predicted.to_numpy()}\n{predictions}"
        if predictions["text"]:
            verdict = "same, but R refuses a new level in a row that is NA anyway"
    text = f"{fit}\n{pylm.summary(fit)}\n"
    if text == printed["text"]:
        return verdict, ""
    if differs_only_in_rounding(text, printed["text"]):
        return "same but for rounding error in the text", ""
    if np.nanmax(np.abs(pylm.residuals(fit))) < 1e-12:
        return "same, but a perfect fit prints its rounding error", ""
    lines = zip(text.split("\n"), printed["text"].split("\n"), strict=False)
    return "DIFFERS: text", "\n".join([f"{a!r}\n{b!r}" for a, b in lines if a != b][:3])


def main(count, first=0):
    data, new = synthetic(120 + first % 7 * 40, seed=first), synthetic(12, seed=first + 1)
    cases = {seed: draw(seed) for seed in range(first, first + count)}
    scripts = [script for case in cases.values() for script in r_scripts(case)]
    setup = f"d <<- {r_frame(data)}; later <<- {r_frame(new)}{R_PREDICTIONS}"
    answers = iter(ask_r([setup, *scripts])[1:])
    verdicts = Counter()
    warnings.simplefilter("ignore", pylm.PylmWarning)
    for seed, case in cases.items():
        with pylm.options(pylm.options()):
            verdict, evidence = compare(case, *(next(answers) for _ in range(3)), data, new)
        verdicts[verdict] += 1
        if verdict.startswith("DIFFERS"):
            print(f"seed {seed}, {verdict}\n{case.r}\n{evidence}\n")
    for verdict, times in verdicts.most_common():
        print(f"{times:6} {verdict}")
    return any(verdict.startswith("DIFFERS") for verdict in verdicts)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
