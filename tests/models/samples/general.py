"""The common models, and fits with every kind of term."""

import pylm
from tests.models.samples.case import IN_PARTS, Case

CASES = {
    "lm": Case("lm"),
    "aov": Case("aov"),
    "glm": Case(
        "glm", options={"family": pylm.Gamma("log"), "epsilon": 1e-14}, intervals="profile"
    ),
    "nls": Case(
        "nls",
        "y ~ a * exp(b * x)",
        {"start": {"a": 5, "b": 0.3}, "control": {"tol": 1e-7}},
        intervals="profile",
    ),
    "rq": Case("rq", options={"tau": 0.43}),
    "rlm": Case("rlm", options={"acc": 1e-10, "maxit": 200}, weighted={"wt_method": "case"}),
    "theil_sen": Case("theil_sen", "y ~ x", intervals=None),
    "knn": Case("knn", "y ~ x + g", intervals=None),
}


_TIMES = """data = data.assign(
    day=pd.date_range("2020-01-01", periods=len(data), freq="3D").strftime("%Y-%m-%d"),
    stamp=pd.date_range("2020-01-01", periods=len(data), freq="7h", tz="Europe/Paris")[::-1],
    wait=pd.to_timedelta(data["qsec"], "h"),
    name=data.index,
)
"""

# The data set, what is run first, and the fit.
FITS = {
    "lm": (
        "airquality",
        "",
        'lm("log(Ozone) ~ poly(Wind, 2) + factor(Month) * scale(Temp)", airquality,'
        ' subset="Day > 2", weights="Day", na_action=na_exclude)',
    ),
    "mlm": ("mtcars", "", 'lm("cbind(mpg, qsec) ~ ns(wt, 2) + cut(hp, 3)", mtcars)'),
    "step": ("swiss", "", 'step(lm("Fertility ~ .", swiss), trace=0)'),
    "aov": (
        "warpbreaks",
        "",
        'aov("breaks ~ wool * tension", warpbreaks, contrasts={"tension": contr_sum})',
    ),
    "glm": (
        "esoph",
        "",
        'glm("cbind(ncases, ncontrols) ~ agegp + alcgp", binomial(link="probit"), esoph)',
    ),
    "nls": (
        "Puromycin",
        "",
        'nls("rate ~ Vm * conc/(K + conc)", Puromycin, start={"Vm": 200, "K": 0.05})',
    ),
    "rq": ("stackloss", "", 'rq("stack.loss ~ .", tau=0.25, data=stackloss)'),
    "rqs": ("mtcars", "", 'rq("mpg ~ wt", tau=[0.25, 0.75], data=mtcars)'),
    "rlm": (
        "mtcars",
        "",
        'rlm("mpg ~ wt + factor(am)", mtcars, "cyl", psi=psi_hampel, a=1.5, scale_est="Huber")',
    ),
    "theil_sen": ("cars", "", 'theil_sen("dist ~ speed", cars)'),
    "knn": ("iris", "", 'knn("Species ~ .", iris, k=3, scale=True)'),
    "dask_lm": ("iris", IN_PARTS, 'lm("Sepal.Length ~ poly(Petal.Width, 2) + Species", parts)'),
    "dask_mlm": ("cars", IN_PARTS, 'lm("cbind(dist, log(dist)) ~ scale(speed)", parts)'),
    "dask_glm": ("warpbreaks", IN_PARTS, 'glm("breaks ~ wool + tension", quasipoisson, parts)'),
    "bases": (
        "swiss",
        "",
        'lm("Fertility ~ bs(Agriculture, 4) + poly(Education, Examination, degree = 2)'
        ' + poly(Catholic, 2, raw = TRUE) + scale(cbind(a = Infant.Mortality))", data)',
    ),
    "summaries": (
        "mtcars",
        "knots, power = c(100, 200), 2\n",
        'lm("mpg ~ I((wt - mean(wt)) / sd(wt)) + I(qsec > median(qsec)) + ns(hp, knots = knots)'
        ' + cut(disp, quantile(disp), include.lowest = TRUE) + I(drat^power)", data)',
    ),
    "factors": (
        "birthwt",
        "",
        """lm("bwt ~ relevel(factor(race), '2') + C(factor(ftv > 0), sum) + ordered(pmin(ptl, 2))"
        " + interaction(smoke, ui) + addNA(factor(ht), ifany = TRUE)", data)""",
    ),
    "codes": (
        "warpbreaks",
        "",
        'lm("breaks ~ as.numeric(tension) + reorder(wool, breaks) + as.integer(wool):'
        'droplevels(as.factor(tension))", data)',
    ),
    "times": (
        "mtcars",
        _TIMES,
        """lm("mpg ~ as.Date(day) + I(as.numeric(stamp - min(stamp))^2) + wait"
        " + grepl('^M', name) + nchar(sub(' .*', '', name))", data)""",
    ),
    "python": ("cars", "", 'lm("dist ~ root(speed)", data.iloc[1:], scope={"root": np.cbrt})'),
    "vectors": (
        "cars",
        'speed, dist, w = data["speed"], data["dist"], np.arange(1.0, 51)\n',
        'glm("dist ~ speed + offset(log(speed))", poisson, weights=w)',
    ),
    "nested": (
        "mtcars",
        'first = lm("wt ~ hp", data)\n',
        'lm("mpg ~ data$qsec + residuals(first)", data)',
    ),
    "nls_groups": (
        "Puromycin",
        "",
        'nls("rate ~ Vm[state] * conc/(K + conc)", data, start={"Vm": [200, 160], "K": 0.05},'
        ' algorithm="port", lower=0)',
    ),
}
