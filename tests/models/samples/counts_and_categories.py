"""Models of counts and of classes, and the families that take arguments."""

from tests.models.samples.case import IN_PARTS, Case

# A little noise that is a function of y keeps x from separating the classes.
_CLASSES = "cut(y + 3 * sin(50 * pmin(y, 99)), c(0, 9, 12, Inf)) ~ poly(x, 2) + g"
_OF_CLASSES = {"counts_cases": True, "accepts": ("infinite response",)}
CASES = {
    "glm_nb": Case(
        "glm_nb",
        "round(exp(y / 3)) ~ poly(x, 2) + g",
        {"epsilon": 1e-12},
        intervals="profile",
        counts_cases=True,
    ),
    "polr": Case("polr", _CLASSES, intervals="profile", **_OF_CLASSES),
    "multinom": Case("multinom", _CLASSES, **_OF_CLASSES),
}

FITS = {
    "glm_nb": ("warpbreaks", "", 'glm_nb("breaks ~ wool + tension", data, link="sqrt")'),
    "dask_glm_nb": ("InsectSprays", IN_PARTS, 'glm_nb("count ~ spray", parts)'),
    "quasi": (
        "trees",
        "",
        'glm("Volume ~ Girth", quasi(power(1/3), "mu"), data, mustart="Height")',
    ),
    "own_link": (
        "trees",
        "link = dict(linkfun=np.log, linkinv=np.exp, mu_eta=np.exp)\n",
        'glm("Volume ~ Girth", negative_binomial(3, link), data)',
    ),
    "polr": ("esoph", "", 'polr("alcgp ~ tobgp + ncases", data, "ncontrols", method="probit")'),
    "multinom": ("birthwt", "", 'multinom("race ~ age + smoke", data)'),
}
