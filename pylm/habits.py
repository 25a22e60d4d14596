"""What to say to a wrong guess: pylm's spelling of it, or the library that has it."""

import dis
import sys
from types import FrameType

from pylm.errors import FieldError, PylmError, user_frame

# Kinds of fit, as `Fit.stored_as` names them. "several" is one call's fits to many responses or
# quantiles.
_LINEAR = {"lm", "aov"}
_GENERALISED = {"glm", "glm_nb"}
_CLASSICAL = _LINEAR | _GENERALISED
_CATEGORICAL = {"polr", "multinom"}
_WITH_LIKELIHOOD = _CLASSICAL | _CATEGORICAL | {"nls", "rq", "rlm", "feols", "fepois"}
_WITH_ERRORS = _WITH_LIKELIHOOD | {"ivreg"}
_WITH_ROWS = _WITH_ERRORS | {"theil_sen", "knn", "several"}
_SAMPLES = {"mle", "fitdistr"}
_WITH_ESTIMATES = _WITH_ROWS - {"knn"} | _SAMPLES | {"aovlist"}


def _verbs(verbs: str, kinds: set[str]) -> list[tuple[str, str, set[str]]]:
    return [(verb, f"{verb}(fit)", kinds) for verb in verbs.split()]


#: Guesses at a fit's attributes, from R's verbs, statsmodels and scikit-learn; pylm's spelling; and
#: the kinds of fit for which that is right. The first row that suits is used.
SPELLINGS = (
    *_verbs("coef summary tidy", _WITH_ESTIMATES),
    *_verbs("glance", _WITH_ESTIMATES - {"aovlist"}),
    *_verbs("coeftest confint vcov", _WITH_ERRORS | _SAMPLES),
    *_verbs("AIC BIC logLik", _WITH_LIKELIHOOD | _SAMPLES),
    *_verbs("fitted update", _WITH_ROWS),
    *_verbs("resid residuals", _WITH_ROWS - {"polr"}),
    *_verbs("Anova model_matrix", _WITH_ERRORS - {"nls"}),
    *_verbs("augment", _WITH_ERRORS),
    *_verbs("deviance", _WITH_ERRORS - {"rq"}),
    *_verbs("sigma", _WITH_ERRORS - _CATEGORICAL - {"rq"}),
    *_verbs("drop1 step", _CLASSICAL | _CATEGORICAL),
    *_verbs("anova cooks_distance hatvalues plot rstandard rstudent simulate vif", _CLASSICAL),
    *_verbs("TukeyHSD", {"aov"}),
    ("aic", "AIC(fit)", _WITH_LIKELIHOOD | _SAMPLES),
    ("bic", "BIC(fit)", _WITH_LIKELIHOOD | _SAMPLES),
    ("llf", "logLik(fit)", _WITH_LIKELIHOOD | _SAMPLES),
    ("params coef_", "coef(fit)", _WITH_ESTIMATES),
    ("intercept_", 'coef(fit)["(Intercept)"]', _CLASSICAL | {"rq", "rlm", "ivreg", "theil_sen"}),
    ("conf_int", "confint(fit)", _WITH_ERRORS | _SAMPLES | {"theil_sen"}),
    ("cov_params", "vcov(fit)", _WITH_ERRORS | _SAMPLES),
    ("bse tvalues pvalues", "coeftest(fit)", {"aov", "polr", "rlm", "fitdistr"}),
    ("bse", 'tidy(fit)["std.error"]', _WITH_ERRORS | _SAMPLES),
    ("tvalues", 'tidy(fit)["statistic"]', _WITH_ERRORS | _SAMPLES | {"several", "aovlist"}),
    ("pvalues", 'tidy(fit)["p.value"]', _WITH_ERRORS | _SAMPLES | {"several", "aovlist"}),
    ("fittedvalues", "fitted(fit)", _WITH_ROWS),
    # The other libraries predict means, where R's default is the scale of the link.
    ("predict predict_proba", 'predict(fit, newdata, type="response")', _GENERALISED),
    ("predict", "predict(fit, newdata)", _WITH_ROWS),
    ("predict_proba", 'predict(fit, newdata, type="probs")', _CATEGORICAL),
    ("get_prediction", 'predict(fit, newdata, interval="confidence")', _LINEAR),
    ("get_influence", "influence_measures(fit)", _CLASSICAL),
    ("get_robustcov_results", 'summary(fit, vcov="HC1")', _WITH_ERRORS - {"aov", "rq"}),
    ("fvalue", "summary(fit).fstatistic", {"lm"}),
    ("rsquared r_squared", "summary(fit).r_squared", {"lm", "ivreg"}),
    ("rsquared r_squared", 'glance(fit)["r.squared"]', {"aov", "feols"}),
    ("rsquared_adj", "summary(fit).adj_r_squared", {"lm", "ivreg"}),
    ("rsquared_adj", 'glance(fit)["adj.r.squared"]', {"feols"}),
    ("scale", "sigma(fit) ** 2", _LINEAR | {"nls", "feols", "ivreg"}),
    ("scale", "summary(fit).dispersion", _GENERALISED),
    ("ssr", "deviance(fit)", _LINEAR | {"nls", "feols", "ivreg"}),
)
#: How pylm spells the functions of other libraries.
FUNCTIONS = {
    "ols": "lm(formula, data)",
    "wls": "lm(formula, data, weights=w)",
    "linearregression": "lm(formula, data)",
    "logit": "glm(formula, binomial, data)",
    "logisticregression": "glm(formula, binomial, data)",
    "probit": 'glm(formula, binomial(link="probit"), data)',
    "mnlogit": "multinom(formula, data)",
    "lrm": "glm(formula, binomial, data)",
    "clm": "polr(formula, data)",
    "plm": 'feols("y ~ x | unit", data)',
    "felm": 'feols("y ~ x | unit", data)',
    "quantreg": "rq(formula, tau, data)",
    "anova_lm": "anova(fit)",
    "dmatrix": "model_matrix(formula, data)",
    "minimize": "optim(par, fn)",
    "curve_fit": "nls(formula, data, start)",
    "library": "from pylm import *",
    "data": "from pylm.datasets import mtcars",
}
#: What pylm leaves out: the topic, R's functions for it, and where Python has it.
OTHER_LIBRARIES = (
    ("mixed models", "lmer lme lmm ranef", "statsmodels (mixedlm) or bambi"),
    ("generalised and nonlinear mixed models", "glmer glmm glmmTMB nlmer nlme", "bambi or PyMC"),
    ("generalised least squares and GEE", "gls geeglm gee", "statsmodels (gls, gee)"),
    ("additive models", "gam bam gamm s te ti lo smooth.spline", "pyGAM or statsmodels (GLMGam)"),
    ("loess", "loess", "scikit-misc (skmisc.loess)"),
    ("survival analysis", "Surv coxph survfit survreg survdiff", "lifelines"),
    (
        "time series",
        "arima auto.arima ar acf pacf ts stl forecast",
        "statsmodels (tsa) or pmdarima",
    ),
    (
        "zero-inflated counts",
        "zeroinfl hurdle",
        "statsmodels (ZeroInflatedPoisson, HurdleCountModel)",
    ),
    ("penalised regression", "glmnet cv.glmnet lm.ridge lars", "scikit-learn or glum"),
    ("discriminant analysis", "lda qda naiveBayes svm", "scikit-learn"),
    ("trees", "rpart tree randomForest ranger gbm", "scikit-learn"),
    ("multivariate methods", "prcomp princomp factanal kmeans hclust pcr plsr", "scikit-learn"),
    ("Bayesian models", "brm stan_glm stan_lm stan_glmer", "bambi"),
    ("3-D plots", "persp scatterplot3d", "matplotlib (mplot3d)"),
    ("the grammar of graphics", "ggplot qplot xyplot", "plotnine"),
    (
        "the handling of data",
        "aggregate apply sapply lapply tapply merge subset table xtabs head",
        "pandas",
    ),
)


def left_to(name: str) -> str:
    """A clause that says which library does the work of R's function `name`, or nothing."""
    for topic, functions, library in OTHER_LIBRARIES:
        if name.replace("_", ".") in functions.replace("_", ".").split():
            return f"; pylm leaves {topic} to {library}"
    return ""


def advice_for_fit(kind: str, name: str, is_called: bool) -> str:
    """What to write in place of ``fit.name``, or nothing if this kind of fit has no such thing."""
    if name == "fit" and is_called:
        return "the model is fitted already, so leave out .fit()"
    for guesses, spelling, kinds in SPELLINGS:
        if kind in kinds and name in guesses.split():
            return f"a fit has no {'method' if is_called else 'field'} '{name}'; write {spelling}"
    return ""


def is_calling(frame: FrameType) -> bool:
    """Whether the attribute that `frame` is looking up will be called, as in ``fit.name()``."""
    operation, argument = _instruction(frame)
    if sys.version_info < (3, 12):
        return operation == "LOAD_METHOD"
    return operation == "LOAD_ATTR" and bool(argument & 1)


class MissingName(PylmError, ImportError):
    """A name cannot be imported."""


def not_in_module(message: str) -> PylmError:
    """The error for a module's ``__getattr__``, which `hasattr` and ``import`` both understand."""
    caller = user_frame()[0]
    # An import would replace the message of an AttributeError with a guess of Python's own.
    return (MissingName if _instruction(caller)[0] == "IMPORT_FROM" else FieldError)(message)


def _instruction(frame: FrameType) -> tuple[str, int]:
    operation, argument = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return dis.opname[operation], argument
