"""Random printing jobs, each as a line of R and its port.

``python -m tests.printing.random_cases COUNT`` compares COUNT of each kind with a live R, and
``--record`` writes them, with R's answers, to random.toml instead.
"""

import argparse
import json
import math
import random
import re
from pathlib import Path

import tomli_w

from tests.cases import run_script
from tests.record_r import ask_r, record

WORDS = [
    "a",
    "bb",
    "Zoë",
    "東京",
    "e\u0301",
    "x y",
    'q"t',
    "b\\s",
    "t\tb",
    "l\nb",
    "",
    "long" * 4,
    "😀",
]
IMPORTS = {
    "format_numbers": "printing.numbers",
    "format_pvalues": "printing.numbers",
    "format_c": "printing.numbers",
    "number_text": "printing.numbers",
    "r_round": "printing.numbers",
    "signif": "printing.numbers",
    "zapsmall": "printing.numbers",
    "strwrap": "printing.text",
    "matrix_frame": "printing.labels",
    "layout_matrix": "printing.matrices",
    "format_coefficients": "printing.coefficients",
    "AnovaTable": "printing.anova_table",
    "summarise_data": "inference.data_summary",
}


def number(rng, power, spread):
    scale = 10.0 ** max(-320, min(306, power + rng.randint(-spread, spread)))
    mantissa = rng.choice(
        [
            rng.uniform(1, 10),
            rng.uniform(1, 10),
            round(rng.uniform(1, 10), rng.randint(0, 5)),
            10 - rng.choice([4, 5, 6]) * 10.0 ** -rng.randint(1, 16),
            rng.randint(1, 80) / 8,
            1.0,
        ]
    )
    return float(f"{mantissa * scale:.15g}") * rng.choice([1, 1, -1])


def numbers(rng, count, odd=0.05, extreme=0.1):
    power = rng.randint(-320, 306) if rng.random() < extreme else rng.randint(-7, 12)
    spread = rng.choice([0, 0, 1, 2, 5])
    specials = [0.0, 0.0, math.nan, math.nan, math.inf, -math.inf]
    return [
        rng.choice(specials) if rng.random() < odd else number(rng, power, spread)
        for _ in range(count)
    ]


def doubles(values):
    """R does not always read decimal text to the nearest double, so it is given hexadecimal."""
    r = {"nan": "NA_real_", "inf": "Inf", "-inf": "-Inf"}
    in_r = ", ".join(r.get(str(x)) or exact(x) for x in values)
    in_python = ", ".join(str(x).replace("nan", "np.nan").replace("inf", "np.inf") for x in values)
    return f"c({in_r})", f"np.array([{in_python}])"


def exact(x):
    return f"{(x * 2.0**100).hex()} / 2^100" if 0 < abs(x) < 1e-300 else x.hex()


def strings(values):
    in_r = ", ".join(
        json.dumps(x, ensure_ascii=False) if x is not None else "NA_character_" for x in values
    )
    return f"c({in_r})", repr(values)


def words(rng, count, missing=0.0):
    return [None if rng.random() < missing else rng.choice(WORDS) for _ in range(count)]


def names(rng, count):
    return strings([word + str(i) for i, word in enumerate(words(rng, count))])


def column(rng, count):
    kind = rng.choice(
        ["double"] * 5 + ["integer", "logical", "text", "factor", "date", "time", "span"]
    )
    if kind == "double":
        return doubles(numbers(rng, count, extreme=0.02))
    if kind == "text":
        r, py = strings(words(rng, count, 0.1))
        return r, f"pd.array({py}, dtype='str')"
    size = {"logical": 2, "factor": rng.choice([2, 7, 8, 40]), "time": 10**9}.get(
        kind, 10 ** rng.randint(1, 4)
    )
    codes = [rng.randrange(size)] + [
        None if rng.random() < 0.1 else rng.randrange(size) for _ in range(count - 1)
    ]
    r, py = f"c({str(codes)[1:-1].replace('None', 'NA')})", f"pd.array({codes}, dtype='Int64')"
    if kind == "factor":
        (r_levels, levels), ordered = names(rng, size), rng.random() < 0.3
        return (
            f"factor(as.integer({r}), 0:{size - 1}, {r_levels}, ordered = {str(ordered).upper()})",
            f"pd.Categorical.from_codes({py}.fillna(-1), {levels}, ordered={ordered})",
        )
    return {
        "integer": (f"as.integer({r} * 100)", f"{py} * 100"),
        "logical": (f"{r} > 0", f"{py} > 0"),
        "date": (f"as.Date({r})", f"pd.to_datetime({py}, unit='D')"),
        "time": (f".POSIXct({r}, 'UTC')", f"pd.to_datetime({py}, unit='s', utc=True)"),
        "span": (f"as.difftime({r}, units = 'days')", f"pd.to_timedelta({py}, unit='D')"),
    }[kind]


def frame(rng):
    height, width = rng.randint(1, 12), rng.randint(1, 6)
    columns = [column(rng, height) for _ in range(width)]
    r_names, py_names = names(rng, width)
    r_rows, py_rows = names(rng, height) if rng.random() < 0.3 else ("NULL", "None")
    r = f"data.frame({', '.join(r for r, _ in columns)}, row.names = {r_rows})"
    py = f"dict(zip({py_names}, [{', '.join(py for _, py in columns)}]))"
    return f"setNames({r}, {r_names})", f"pd.DataFrame({py}, index={py_rows})"


def table(rng, columns):
    """A matrix with named rows, from a dict of columns."""
    r_rows, py_rows = names(rng, len(next(iter(columns.values()))))
    r_names, py_names = strings(list(columns))
    r, py = doubles([x for values in columns.values() for x in values])
    return (
        f"matrix({r}, ncol = {len(columns)}, dimnames = list({r_rows}, {r_names}))",
        f"matrix_frame({py}.reshape({len(columns)}, -1).T, {py_rows}, {py_names})",
    )


def pvalues(rng, count):
    usual = [0.0, 1.0, 0.05, 0.1, 0.001, 1e-4, math.nan]
    return [
        rng.choice(usual) if rng.random() < 0.2 else rng.random() ** rng.choice([1, 1, 5, 20, 90])
        for _ in range(count)
    ]


def format_case(rng):
    (r, py), digits, nsmall = (
        doubles(numbers(rng, rng.randint(1, 5))),
        rng.randint(1, 22),
        rng.choice([0, 0, 2]),
    )
    return (
        f"writeLines(format({r}, digits = {digits}, nsmall = {nsmall}))",
        f"print(*format_numbers({py}, {digits}, nsmall={nsmall}), sep='\\n')",
    )


def scalar_case(rng):
    (r, py), digits = doubles(numbers(rng, 1, odd=0)), rng.randint(1, 10)
    return (
        f"writeLines(c(as.character({r}), formatC({r}, digits = {digits})))",
        f"print(number_text({py}[0]), format_c({py}[0], {digits}), sep='\\n')",
    )


def rounding_case(rng):
    in_r, name = rng.choice([("round", "r_round"), ("signif",) * 2, ("zapsmall",) * 2])
    (r, py), digits = (
        doubles(numbers(rng, 4, extreme=0)),
        rng.randint(-4 if in_r == "round" else 1, 12),
    )
    return (
        f"writeLines(format({in_r}({r}, {digits}), digits = 17))",
        f"print(*format_numbers({name}({py}, {digits}), 17), sep='\\n')",
    )


def pvalue_case(rng):
    (r, py), digits = doubles(pvalues(rng, rng.randint(1, 5))), rng.randint(1, 8)
    return (
        f"writeLines(format.pval({r}, {digits}))",
        f"print(*format_pvalues({py}, {digits}), sep='\\n')",
    )


def strwrap_case(rng):
    pieces = [rng.choice(["a", "東京", "word", "end.", "(so?)", "long" * 5]) for _ in range(20)]
    text = "".join(piece + rng.choice([" "] * 9 + ["  ", "\n", "\n\n"]) for piece in pieces).strip()
    r, py = strings([text])
    return (
        f"writeLines(strwrap({r}, indent = 1, exdent = 3))",
        f"print(*strwrap({py}[0], indent=1, exdent=3), sep='\\n')",
    )


def vector_case(rng):
    count = rng.randint(1, 25)
    r, py = column(rng, count)
    if rng.random() < 0.6:
        return r, f"rprint({py})"
    r_names, py_names = names(rng, count)
    return f"setNames({r}, {r_names})", f"rprint(pd.Series({py}, {py_names}))"


def matrix_case(rng):
    height, width = rng.randint(1, 11), rng.randint(1, 5)
    if rng.random() < 0.3:
        r, py = table(rng, {f"c{j}": numbers(rng, height) for j in range(width)})
        return r, f"rprint({py})"
    cells = height * width
    r, py = rng.choice([doubles(numbers(rng, cells)), strings(["a", *words(rng, cells - 1)])])
    quote, right = rng.random() < 0.5, rng.random() < 0.5
    return (
        f"print(matrix({r}, {height}, byrow = TRUE), quote = {quote:d} > 0, right = {right:d} > 0)",
        f"rprint(np.reshape({py}, ({height}, -1)), quote={quote}, right={right})",
    )


def layout_case(rng):
    height, width, gap = rng.randint(1, 4), rng.randint(1, 8), rng.randint(1, 3)
    r, py = strings(words(rng, height * width, 0.1))
    (r_rows, rows), (r_columns, columns) = names(rng, height), names(rng, width)
    quote, right = rng.random() < 0.5, rng.random() < 0.5
    return (
        f"print(matrix({r}, {height}, byrow = TRUE, dimnames = list({r_rows}, {r_columns})),"
        f" quote = {quote:d} > 0, right = {right:d} > 0, print.gap = {gap})",
        f"print(layout_matrix(np.reshape({py}, ({height}, -1)), {rows}, {columns},"
        f" quote={quote}, right={right}, gap={gap}), end='')",
    )


def frame_case(rng):
    r, py = frame(rng)
    return r, f"rprint({py})"


def coefficients_case(rng):
    count, digits = rng.randint(1, 5), rng.randint(2, 8)
    columns = {name: numbers(rng, count, extreme=0.02) for name in ("Estimate", "SE", "t value")}
    if rng.random() < 0.9:
        columns["Pr(>|t|)"] = pvalues(rng, count)
    r, py = table(rng, columns)
    return f"printCoefmat({r}, {digits})", f"print(format_coefficients({py}, {digits}), end='')"


def anova_case(rng):
    count = rng.randint(1, 4)
    headers = rng.sample(["Res.Df", "Sum Sq", "RSS", "AIC", "Deviance", "F value", "F", "Cp"], 3)
    columns = {name: numbers(rng, count, extreme=0.02) for name in headers}
    if rng.random() < 0.8:
        columns["Pr(>F)"] = pvalues(rng, count)
    r, py = table(rng, columns)
    return (
        f"structure(as.data.frame({r}), heading = c('A\\n', 'b'),"
        " class = c('anova', 'data.frame'))",
        f"rprint(AnovaTable({py}, heading=['A\\n', 'b']))",
    )


def summary_case(rng):
    r, py = frame(rng) if rng.random() < 0.4 else column(rng, rng.randint(1, 12))
    # R misplaces a heading above levels that print with escapes, and pylm does not.
    r, py = (re.sub(r"\\[\\tn]", "_", code) for code in (r, py))
    return f"summary({r})", f"rprint(summarise_data({py}))"


KINDS = {
    name.removesuffix("_case"): make for name, make in globals().items() if name.endswith("_case")
}


def draw(kind, seed):
    rng = random.Random(f"{kind}{seed}")
    r, py = KINDS[kind](rng)
    chosen = (
        f"digits={rng.choice([7, 7, rng.randint(1, 14)])}, "
        f"width={rng.choice([80, rng.randint(20, 120)])}, "
        f"scipen={rng.choice([0, 0, 0, 0, rng.randint(-5, 30), 999])}"
    )
    imports = "".join(
        f"from pylm.{at} import {name}\n" for name, at in IMPORTS.items() if name in py
    )
    return {
        "id": f"{kind}-{seed}",
        "r": f"options({chosen})\n{r}",
        "py": f"{imports}with options({chosen}):\n    {py}",
    }


def compare(cases):
    # One script on each side, since starting a script costs more than running a case.
    (answer,) = ask_r(["\ncat('@@')\n".join(case["r"] for case in cases)])
    assert not answer["error"], answer["error"]
    printed = run_script("\nprint(end='@@')\n".join(case["py"] for case in cases))[1]
    differences = 0
    for case, theirs, ours in zip(
        cases, answer["text"].split("@@"), printed.split("@@"), strict=True
    ):
        if ours != theirs:
            differences += 1
            print(f"## {case['id']}\n{case['py']}\nR:\n{theirs}pylm:\n{ours}")
    print(f"{differences} of {len(cases)} differ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("count", type=int)
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--record", action="store_true")
    asked = parser.parse_args()
    drawn = [draw(kind, seed) for kind in asked.kinds for seed in range(asked.count)]
    if asked.record:
        path = Path(__file__).with_name("random.toml")
        path.write_text(tomli_w.dumps({"case": drawn}), "utf-8")
        record(path)
    else:
        compare(drawn)
