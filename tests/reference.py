"""Write docs/reference.md from the docstrings: ``python -m tests.reference``.

R says which package has each name. Its answer is kept in the page, so a test needs no R.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import pylm
from tests.record_r import ask_r

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
# The modules of `pylm.api`, in the order of an analysis.
TOPICS = """
    basics files formulas regression other_models panels experiments verbs diagnostics hypotheses
    means selection classical pictures charts drawing optimisation distributions probability
"""
# Where two packages have a name, the earlier one is meant.
PACKAGES = """
    base stats utils graphics grDevices splines stats4 MASS boot class nnet sandwich lmtest car AER
    fixest quantreg leaps emmeans multcomp broom haven
"""
HEAD = """\
# Reference

These are all the names that `from pylm import *` gives, and so all that pylm has of each R package.
`help(name)` has the arguments, the result and an example. The estimators for
[scikit-learn](scikit-learn.md) and the [data sets](data.md#data-sets) have modules of their own.

<!-- Written by `python -m tests.reference`, from the docstrings. -->
"""


def page(r_names):
    """The text of the page, given R's ``package::name`` for each public name."""
    parts = [HEAD]
    for topic in TOPICS.split():
        module = import_module(f"pylm.api.{topic}")
        parts += [f"## {module.__doc__.rstrip('.')}\n", "| name | in R | what it does |"]
        parts += ["| --- | --- | --- |"]
        for name in sorted(module.__all__, key=str.casefold):
            summary = inspect.getdoc(getattr(pylm, name)).partition("\n\n")[0]
            line = " ".join(summary.split()).replace("``", "`").replace("|", "\\|")
            parts.append(f"| `{name}` | {r_names[name]} | {line} |")
        parts.append("")
    return "\n".join(parts)


def recorded_names():
    return dict(re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", PAGE.read_text("utf-8")))


def names_in_r():
    script = "for (p in scan(text = '{}', what = '', quiet = TRUE)) cat(paste0(p, '::', {}), '')"
    exports = ask_r([script.format(PACKAGES, "sort(getNamespaceExports(p))")])[0]["text"].split()
    first = {each.partition("::")[2].replace(".", "_"): each for each in reversed(exports)}
    return {name: first.get(name, "pylm's own") for name in pylm.__all__}


if __name__ == "__main__":
    PAGE.write_text(page(names_in_r()), "utf-8")
