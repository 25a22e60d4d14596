"""Random formulas and expressions, and R's answers for them.

``python -m tests.syntax.random_formulas`` records the sample that the tests replay.
``python -m tests.syntax.random_formulas 5000 7`` compares that many of each kind, drawn from that
seed, with live R.
"""

import json
import random
import sys
from pathlib import Path

from pylm.syntax.deparse import deparse_lines
from pylm.syntax.formulas import update_formula
from pylm.syntax.parser import parse
from pylm.syntax.terms import all_terms
from tests.record_r import ask_r

RECORDED = Path(__file__).with_name("random_formulas.json")
COLUMNS = ("y", "a", "b", "c", "d", "e", "my var")
VARIABLES = [*"abcde" * 3, "`my var`", "log(a)", "I(b^2L)", "offset(e)", "y", ".", "0", "1"]
ATOMS = [
    *("x", "Sepal.Length", "body_mass", "`my var`", "größe", "体重", "TRUE", "NA", "base::pi"),
    *("1", "2.50", "1e5", "100000L", "0.0001", "0x1F", ".5", "123456.7890123456789"),
    *("'a'", '"it\'s \\"so\\""', "'\\n\\\\'", "'été'"),
]
INFIX = [
    "+",
    "+",
    "+",
    "-",
    "*",
    "*",
    "/",
    ":",
    "^",
    "**",
    "%in%",
    "%%",
    "%/%",
    "%*%",
    "&",
    "|",
    "&&",
    "||",
]


def draw_terms(rng, depth, variables=VARIABLES):
    kind = rng.random()
    if depth == 0 or kind < 0.12:
        return rng.choice(variables)
    left, right = (draw_terms(rng, depth - 1, variables) for _ in range(2))
    if kind < 0.22:
        return f"({left} + {right})^{rng.choice([2, 2, 3])}"
    if kind < 0.25:
        return f"-{left}"
    text = (
        f"{left} {rng.choice(['+', '+', '+', '+', '-', '*', '*', ':', ':', '/', '%in%'])} {right}"
    )
    return f"({text})" if rng.random() < 0.45 else text


def draw_expression(rng, depth):
    kind = rng.random()
    if depth == 0 or kind < 0.05:
        return rng.choice(ATOMS)
    parts = [draw_expression(rng, depth - 1) for _ in range(rng.choice([2, 2, 3]))]
    if kind < 0.5:
        return parts[0] + "".join(f" {rng.choice(INFIX)} {part}" for part in parts[1:])
    if kind < 0.56:
        return f"(f({parts[0]}) {rng.choice(['==', '<=', '~'])} {rng.choice('-!')}g({parts[1]}))"
    if kind < 0.64:
        return rng.choice(["-{}", "!{}", "({})", "({})$name"]).format(parts[0])
    listed = ", ".join(rng.choice(["", "", "degree = ", "`a b` = "]) + part for part in parts)
    return rng.choice(["f({})", "f({})", "splines::ns({})", "m[{}]", "m[, {}]", "m[[{}]]"]).format(
        listed
    )


def draw(rng, count):
    """Questions, each the name of a kind and then its texts."""
    plain = [variable for variable in VARIABLES if variable != "."]
    for _ in range(count):
        response = rng.choice(["y", "y", "log(y + a)", ""])
        yield "terms", f"{response} ~ {draw_terms(rng, rng.randint(1, 4))}"
        yield "deparse", f"lm(formula = {draw_expression(rng, rng.randint(2, 5))}, data = d)"
        new = f"{rng.choice(['.', '', 'log(.)', 'z'])} ~ {draw_terms(rng, 2, [*plain, *'.' * 9])}"
        yield "update", f"{response} ~ {draw_terms(rng, 2, plain)}", new


def r_script(kind, *texts):
    quoted = [json.dumps(text, ensure_ascii=False) for text in texts]
    if kind == "deparse":
        return f"writeLines(deparse(str2lang({quoted[0]})))"
    if kind == "update":
        return f"writeLines(deparse(update(as.formula({quoted[0]}), as.formula({quoted[1]}))))"
    return f"""
        d <- data.frame({", ".join(f"`{name}` = 1" for name in COLUMNS)}, check.names = FALSE)
        x <- terms(as.formula({quoted[0]}), data = d)
        writeLines(deparse(formula(x)))
        for (part in list(length(attr(x, "variables")) - 1, labels(x), attr(x, "factors"),
                          attr(x, "intercept"), attr(x, "offset")))
          writeLines(paste(part, collapse = " "))"""


def pylm_answer(kind, *texts):
    trees = [parse(text) for text in texts]
    if kind != "terms":
        lines = deparse_lines(update_formula(*trees) if kind == "update" else trees[0])
        return "\n".join([*lines, ""])
    model = all_terms(trees[0], COLUMNS)
    factors = [
        1 + full[term.index(position)] if position in term else 0
        for term, full in zip(model.terms, model.full_dummies, strict=True)
        for position in range(len(model.variables))
    ]
    offsets = [position + 1 for position in model.offsets]
    parts = [[len(model.variables)], model.term_labels, factors, [int(model.intercept)], offsets]
    return "\n".join([*deparse_lines(model.formula), *(" ".join(map(str, p)) for p in parts), ""])


def r_answers(count, seed):
    questions = list(draw(random.Random(seed), count))
    answers = ask_r(r_script(*question) for question in questions)
    return [(q, a["error"] or a["text"]) for q, a in zip(questions, answers, strict=True)]


if __name__ == "__main__":
    if sys.argv[1:]:
        pairs = r_answers(*map(int, sys.argv[1:]))
        wrong = [(q, answer) for q, answer in pairs if pylm_answer(*q) != answer]
        for question, answer in sorted(wrong, key=lambda pair: len(pair[1])):
            print(question, f"\nR:\n{answer}pylm:\n{pylm_answer(*question)}")
        print(f"{len(wrong)} of {len(pairs)} differ")
    else:
        rows = (json.dumps(pair, ensure_ascii=False) for pair in r_answers(100, seed=1))
        RECORDED.write_text("[\n" + ",\n".join(rows) + "\n]\n", "utf-8")
