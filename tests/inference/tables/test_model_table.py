import html
import pickle
import re
import shutil
import string
import subprocess

import pandas as pd
import pytest

from pylm import aov, datasets, feols, glm, lm, model_table, multinom, nls, rq, theil_sen, vcovHC
from pylm.errors import ArgumentError

MTCARS = datasets.mtcars
FIT = lm("mpg ~ wt", data=MTCARS)


def rows(*fits, **options):
    options = {"stars": False, "notes": False} | options
    lines = model_table(*fits, format="markdown", **options).replace("\\", "").splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


@pytest.mark.filterwarnings("ignore:.*non-positive fis")
def test_each_kind_of_fit_has_a_column():
    table = rows(
        aov("mpg ~ wt", data=MTCARS),
        glm("am ~ wt", family="binomial", data=MTCARS),
        rq("mpg ~ wt", tau=[0.25, 0.5], data=MTCARS),
        lm("cbind(mpg, hp) ~ wt", data=MTCARS),
    )
    assert table[0] == ["Response", "mpg", "am", "mpg", "mpg", "mpg", "hp"]
    assert table[3] == ["wt", "-5.344", "-4.024", "-6.083", "-4.539", "-5.344", "46.160"]
    assert ["Quantile", "", "", "0.250", "0.500", "", ""] in table


def test_nonlinear_fit():
    table = rows(nls("mpg ~ a + b / wt", MTCARS, {"a": 1, "b": 10}))
    assert table[:3] == [["Response", "mpg"], ["a", "4.386"], ["", "(1.536)"]]


def test_line_without_errors_has_no_rows_for_them():
    labels = [row[0] for row in rows(theil_sen("mpg ~ wt", data=MTCARS))]
    assert labels == ["Response", "(Intercept)", "wt", "Observations", "Residual SD"]


def test_other_errors_aliasing_and_small_numbers():
    assert rows(FIT, vcov=vcovHC)[4] == ["", "(0.738)"]
    table = rows(lm("mpg ~ I(1e6 * wt) + wt", data=MTCARS))
    assert [table[3][1], table[5][1]] == ["-5.34e-06", "NA"]


def test_notebook_display_with_escaped_names():
    fit = lm("y ~ `<b>`", data=pd.DataFrame({"y": [1, 2, 4], "<b>": [1, 2, 3]}))
    table = pickle.loads(pickle.dumps(model_table(fit, names=["<i>"])))
    assert repr(table) == str(table)
    assert "<b>" in table
    assert "&lt;b&gt;" in table._repr_html_()
    assert "<i>" not in table._repr_html_()
    markdown, latex = (model_table(fit, format=name) for name in ("markdown", "latex"))
    assert (markdown._repr_markdown_(), markdown._repr_html_()) == (markdown, None)
    preview, _, source = latex._repr_html_().partition("<pre")
    assert preview == model_table(fit)._repr_html_()
    assert html.unescape(source.partition(">")[2].removesuffix("</pre>")) == latex == repr(latex)
    assert "<" not in source.removesuffix("</pre>") and latex._repr_markdown_() is None


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")
def test_latex_compiles_whatever_the_labels(tmp_path):
    labels = {"wt": "[Δ log β₁] ≥ 5 µg/m² ± 1°", "am": "*é" + string.punctuation, "mpg": "σ – ω"}
    table = model_table(
        LARGE, FIT, format="latex", rename=labels, statistic="conf.int", notes=string.punctuation
    )
    source = rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "table.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "table.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout[-800:]


@pytest.mark.parametrize(
    ("fits", "options", "cause"),
    [
        ((), {}, "at least one"),
        (([FIT],), {}, r"\*fits"),
        ((MTCARS,), {}, "DataFrame"),
        ((FIT,), {"names": ["a", "b"]}, "names"),
        ((FIT,), {"keep": "wtt"}, "'wtt'.*wt"),
        ((FIT,), {"omit": [1]}, "names or compiled"),
        ((FIT,), {"fixed_effects": "wt"}, "no model has a factor 'wt'"),
        ((FIT,), {"stars": [5, 1]}, "between 0 and 1"),
        ((FIT,), {"rename": ["a"]}, "dict"),
        ((FIT,), {"add_rows": {"Sample": "all"}}, "Sample.*list of 1"),
        ((FIT,), {"exponentiate": [True, False]}, "list of 1"),
        ((FIT,), {"overall": "r2"}, "r.squared"),
        ((FIT,), {"vcov": "robust"}, "HC1"),
        ((FIT,), {"format": "docx"}, "latex"),
    ],
)
def test_faults(fits, options, cause):
    with pytest.raises(ArgumentError, match=cause):
        model_table(*fits, **options)


def test_each_model_gets_its_own_covariance():
    a, b = FIT, lm("log(mpg) ~ wt", MTCARS)
    robust = model_table(a, b, vcov=vcovHC)
    assert model_table(a, b, vcov=[vcovHC(a), vcovHC]) == robust
    assert model_table(a, b, vcov=[None, None]) == model_table(a, b) != robust
    assert rows(a, vcov=vcovHC(a).to_numpy().tolist()) == rows(a, vcov=vcovHC)
    for wrong in (vcovHC(a), vcovHC(a).to_numpy().tolist(), [vcovHC(a)]):
        with pytest.raises(ArgumentError, match=r"'vcov' is .* has 2 models"):
            model_table(a, b, vcov=wrong)


def test_a_fit_that_was_made_from_another_has_its_response():
    fit = lm("mpg ~ wt", datasets.mtcars)
    assert str(model_table(lm(fit))) == str(model_table(fit))


LARGE = lm("mpg ~ wt * am + factor(cyl)", data=MTCARS)
LOGIT = glm("am ~ wt", "binomial", MTCARS)


def labels(*fits, **options):
    return [row[0] for row in rows(*fits, statistic="none", overall=[], **options)[1:]]


def test_terms_are_kept_in_order_omitted_and_renamed():
    assert labels(LARGE, keep=["am", "cyl"]) == ["am", "factor(cyl)6", "factor(cyl)8"]
    assert labels(LARGE, omit=[re.compile("am$"), "factor(cyl)"]) == ["(Intercept)", "wt"]
    renamed = labels(LARGE, keep=["wt", "wt:am"], rename={"wt": "Weight", "absent": "x"})
    assert renamed == ["Weight", "Weight × am"]


def test_coefficients_with_one_label_share_a_row():
    other = lm("mpg ~ I(wt)", data=MTCARS)
    assert rows(FIT, other, rename={"I(wt)": "wt"})[3] == ["wt", "-5.344", "-5.344"]


def test_dummies_fold_into_one_row():
    table = rows(FIT, LARGE, fixed_effects="cyl", rename={"cyl": "Engine"})
    assert ["Engine fixed effects", "No", "Yes"] in table
    assert not any("cyl" in row[0] for row in table)


def test_odds_ratios_with_intervals_or_errors():
    # In R, exp(coef(fit)), exp(confint.default(fit)), and the ratio times the standard error.
    options = {"keep": "wt", "exponentiate": [False, True], "digits": 4}
    estimates, intervals = rows(FIT, LOGIT, statistic="conf.int", **options)[1:3]
    assert (estimates[1:], intervals[2]) == (["-5.3445", "0.0179"], "[0.0011, 0.2986]")
    assert intervals[1] == "[-6.4863, -4.2026]"
    assert rows(FIT, LOGIT, **options)[2] == ["", "(0.5591)", "(0.0257)"]
    assert "Estimates are odds ratios in (2)." in model_table(FIT, LOGIT, **options)


def test_stars_follow_the_levels():
    # The p-value of the logit's slope is 0.00509.
    assert rows(LOGIT, stars=True)[3][1] == "-4.024**"
    assert rows(LOGIT, stars=[0.01, 0.1, 0.05])[3][1] == "-4.024***"
    assert rows(LOGIT, stars=0.005)[3][1] == "-4.024"
    assert [row[1] for row in rows(LOGIT, statistic="p.value")[2:5:2]] == ["(0.008)", "(0.005)"]
    assert model_table(LOGIT, stars=[0.01, 0.1]).endswith("* p < 0.1, ** p < 0.01.")


def test_the_note_names_the_errors_of_each_column():
    table = model_table(FIT, FIT, FIT, FIT, vcov=[None, vcovHC, "~cyl", "HC3"], format="markdown")
    assert "model-based in (1); HC3 in (2), (4); clustered by cyl in (3)." in table


def test_added_rows_and_decimal_points_line_up():
    table = model_table(LARGE, add_rows={"Mean": [20.0906], "Cars": [32], "Weighted": [False]})
    assert re.search(r"Mean +20\.091\nCars +32\nWeighted +No\n", table)
    numbers = (re.search(r"\.\d{3}\W*$", line) for line in table.splitlines()[:-2])
    assert len({number.start() for number in numbers if number}) == 1


@pytest.mark.parametrize(
    ("markup", "escaped"),
    [
        ("html", "&lt;i&gt;$x_1$ &amp; \\y"),
        ("latex", r"\textless{}i\textgreater{}\$x\_1\$ \& \textbackslash{}y"),
        ("markdown", r"&lt;i&gt;\$x\_1\$ &amp; \\y"),
    ],
)
def test_all_of_the_users_text_stays_text(markup, escaped):
    text = r"<i>$x_1$ & \y"
    table = model_table(
        LARGE,
        names=[text],
        rename=dict.fromkeys(["mpg", "(Intercept)", "cyl"], text),
        fixed_effects="cyl",
        add_rows={text: [text]},
        notes=text,
        format=markup,
    )
    assert table.count(escaped) == 7
    assert "<i>" not in table


def test_absorbed_effects_and_dummies_share_a_row():
    both, one = (
        feols("mpg ~ wt | cyl + gear", MTCARS),
        feols("mpg ~ wt + factor(gear) | cyl", MTCARS),
    )
    assert rows(both, one, LARGE, keep="wt", overall=[], statistic="none")[2:] == [
        ["cyl fixed effects", "Yes", "Yes", "Yes"],
        ["gear fixed effects", "Yes", "Yes", "No"],
    ]


def test_a_column_of_the_design_is_chosen_in_every_class():
    fit = multinom("factor(gear) ~ qsec", MTCARS, trace=False)
    assert labels(fit, keep="qsec", rename={"qsec": "Time"}) == ["4:Time", "5:Time"]


@pytest.mark.parametrize(
    ("vcov", "kind"), [(None, "model-based"), ("HC1", "HC1"), ("~carb", "clustered by carb")]
)
def test_lm_and_feols_name_their_errors_alike(vcov, kind):
    table = model_table(FIT, feols("mpg ~ wt | cyl", MTCARS), vcov=vcov, format="markdown")
    assert f"Standard errors in parentheses: {kind}. " in table


def test_names_need_no_backticks_and_show_none():
    d = MTCARS.rename(columns={"wt": "weight: tons", "cyl": "no. of cylinders"})
    fit = lm("mpg ~ `weight: tons` * am + factor(`no. of cylinders`)", d)
    shown = labels(fit, omit="(Intercept)", fixed_effects="no. of cylinders")
    assert shown == ["weight: tons", "am", "weight: tons:am", "no. of cylinders fixed effects"]
    for name in ("weight: tons", "`weight: tons`"):
        assert labels(fit, keep=[name, f"{name}:am"], rename={name: "W"}) == ["W", "W × am"]


def test_a_dict_of_fits_gets_advice_that_works():
    fits = {"A": FIT}
    with pytest.raises(ArgumentError, match=re.escape("model_table(*fits.values(), names=fits)")):
        model_table(fits)
    assert model_table(*fits.values(), names=fits) == model_table(FIT, names=["A"])


def test_a_term_is_kept_in_a_fit_with_absorbed_effects_too():
    dummies = lm("mpg ~ wt * factor(gear) + factor(am)", MTCARS)
    absorbed = feols("mpg ~ wt * factor(gear) | am", MTCARS)
    shown = rows(dummies, absorbed, keep="wt:factor(gear)", overall=[], statistic="none")[1:3]
    assert [row[0] for row in shown] == ["wt:factor(gear)4", "wt:factor(gear)5"]
    assert [row[1] for row in shown] == [row[2] for row in shown]


def test_notes_are_not_broken_at_hyphens():
    for length in range(20, 50):
        assert "well-known" in model_table(FIT, FIT, notes="x" * length + " well-known")


def labels_in(table):
    return [line.split()[0] for line in table.splitlines() if line[0] not in " -"]


def test_an_instrumented_regressor_shares_its_row_and_answers_to_both_names():
    fits = lm("mpg ~ wt", MTCARS), feols("mpg ~ 1 | wt ~ disp", MTCARS)
    assert labels_in(model_table(*fits))[:4] == ["Response", "(Intercept)", "wt", "Observations"]
    assert model_table(fits[1], keep="fit_wt") == model_table(fits[1], keep="wt")
    assert {"wt", "IV"} <= set(labels_in(model_table(*fits, rename={"fit_wt": "IV"})))


def test_a_column_that_is_called_fit_something_keeps_its_name():
    assert "fit_wt" in model_table(feols("mpg ~ fit_wt", MTCARS.assign(fit_wt=MTCARS["hp"])))


@pytest.mark.parametrize("levels", [["1-2", "3-4"], ["a b", "c d"]])
def test_a_power_within_levels_has_one_row_and_keeps_their_spelling(levels):
    data = MTCARS.assign(band=levels * 16)
    plain, absorbed = (model("mpg ~ I(wt^2):band", data) for model in (lm, feols))
    table = model_table(plain, absorbed, overall=[], notes=False)
    assert table == model_table(plain, plain, overall=[], notes=False)


def test_a_column_called_fit_wt_is_not_shown_as_the_instrumented_wt():
    fit = feols("mpg ~ fit_wt | wt ~ disp", MTCARS.assign(fit_wt=MTCARS["hp"]))
    assert "wt" not in labels_in(model_table(fit))


@pytest.mark.parametrize("term", ["I(wt^2)", "I(wt^2):hp", "sqrt(1 + wt^2)", "I(wt^2/2)"])
def test_a_power_has_one_row_for_lm_and_feols(term):
    plain = lm(f"mpg ~ {term}", MTCARS)
    table = model_table(plain, feols(f"mpg ~ {term}", MTCARS), overall=[], notes=False)
    assert table == model_table(plain, plain, overall=[], notes=False)


@pytest.mark.parametrize(
    ("value", "digits", "shown"),
    [
        (-6.96e-5, 4, "-7.0e-05"),
        (-5.78e-5, 4, "-5.8e-05"),
        (0.00903, 3, "0.0090"),
        (0.0123, 3, "0.012"),
        (0.0, 3, "0.000"),
    ],
)
def test_a_small_number_keeps_two_digits(value, digits, shown):
    table = model_table(lm("mpg ~ wt", MTCARS), digits=digits, add_rows={"small": [value]})
    assert ["small", shown] in [line.split() for line in table.splitlines()]
