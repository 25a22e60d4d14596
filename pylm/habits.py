"""What to say to a wrong guess: pylm's spelling of it, or the library that has it."""

import dis
import sys
from types import FrameType

from pylm.errors import FieldError, PylmError, user_frame

# The functions that a user may try as methods or fields of a fit.
VERBS = (
    "AIC Anova BIC TukeyHSD anova augment coef coeftest confint cooks_distance deviance drop1 "
    "fitted glance hatvalues logLik model_matrix nobs plot resid residuals rstandard rstudent "
    "sigma simulate step summary tidy update vcov vif"
)
#: How pylm spells each attribute of a fit that those libraries have.
SPELLINGS = {verb: f"{verb}(fit)" for verb in VERBS.split()} | {
    "aic": "AIC(fit)",
    "bic": "BIC(fit)",
    "bse": 'coef(summary(fit))["Std. Error"]',
    "coef_": "coef(fit)",
    "conf_int": "confint(fit)",
    "cov_params": "vcov(fit)",
    "fittedvalues": "fitted(fit)",
    "fvalue": "summary(fit).fstatistic",
    "get_influence": "influence_measures(fit)",
    "get_prediction": 'predict(fit, newdata, interval="confidence")',
    "get_robustcov_results": 'summary(fit, vcov="HC1")',
    "intercept_": 'coef(fit)["(Intercept)"]',
    "llf": "logLik(fit)",
    "params": "coef(fit)",
    "predict": "predict(fit, newdata)",
    "predict_proba": 'predict(fit, newdata, type="response")',
    "pvalues": 'tidy(fit)["p.value"]',
    "r_squared": "summary(fit).r_squared",
    "rsquared": "summary(fit).r_squared",
    "rsquared_adj": "summary(fit).adj_r_squared",
    "scale": "sigma(fit) ** 2",
    "ssr": "deviance(fit)",
    "tvalues": 'tidy(fit)["statistic"]',
}
#: How pylm spells each of their functions.
FUNCTIONS = {
    "ols": "lm(formula, data)",
    "wls": "lm(formula, data, weights=w)",
    "linearregression": "lm(formula, data)",
    "logit": "glm(formula, binomial, data)",
    "logisticregression": "glm(formula, binomial, data)",
    "probit": 'glm(formula, binomial(link="probit"), data)',
    "mnlogit": "multinom(formula, data)",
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
    ("mixed models", "lmer glmer nlmer lme nlme glmmTMB ranef", "statsmodels (mixedlm) or bambi"),
    ("generalised least squares and GEE", "gls geeglm gee", "statsmodels (gls, gee)"),
    ("additive models", "gam bam gamm s te ti lo smooth.spline", "pyGAM or statsmodels (GLMGam)"),
    ("loess", "loess", "scikit-misc (skmisc.loess)"),
    ("survival analysis", "Surv coxph survfit survreg survdiff", "lifelines"),
    ("time series", "arima auto.arima ar acf pacf ts stl forecast", "statsmodels (tsa)"),
    ("zero-inflated counts", "zeroinfl hurdle", "statsmodels (ZeroInflatedPoisson)"),
    ("penalised regression", "glmnet cv.glmnet lm.ridge lars", "scikit-learn or glum"),
    ("discriminant analysis", "lda qda naiveBayes svm", "scikit-learn"),
    ("trees", "rpart tree randomForest ranger gbm", "scikit-learn"),
    ("multivariate methods", "prcomp princomp factanal kmeans hclust pcr plsr", "scikit-learn"),
    ("Bayesian models", "brm stan_glm stan_lm stan_glmer", "bambi"),
    ("3-D plots", "persp scatterplot3d", "matplotlib (mplot3d)"),
    ("the grammar of graphics", "ggplot qplot xyplot", "plotnine"),
    (
        "the handling of data",
        "aggregate apply sapply lapply tapply cbind rbind merge subset table xtabs head order",
        "pandas",
    ),
)


def left_to(name: str) -> str:
    """A clause that says which library does the work of R's function `name`, or nothing."""
    for topic, functions, library in OTHER_LIBRARIES:
        if name.replace("_", ".") in functions.replace("_", ".").split():
            return f"; pylm leaves {topic} to {library}"
    return ""


def advice_for_fit(name: str, is_called: bool) -> str:
    """What to write in place of ``fit.name``, or nothing if that is no known guess."""
    if name == "fit" and is_called:
        return "the model is fitted already, so leave out .fit()"
    if name not in SPELLINGS:
        return ""
    return f"a fit has no {'method' if is_called else 'field'} '{name}'; write {SPELLINGS[name]}"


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
