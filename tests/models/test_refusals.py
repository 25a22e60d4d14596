"""Input that a model cannot use is refused by its cause, and never ignored."""

import pytest

from pylm import PylmError
from tests.cases import run_script

CAUSES = {
    'ivreg("mpg ~ wt | disp + offset(hp)", data=mtcars)': "offset belongs among the regressors",
    'anova(rq("mpg ~ offset(hp)", 0.5, mtcars), rq("mpg ~ qsec", 0.5, mtcars))': "offsets",
    'summary(rq("am ~ factor(cyl)", 0.5, mtcars), iid=False)': "too many ties",
    'polr("factor(cyl) ~ qsec", mtcars, start=[np.nan, 1, 2])': "'start' must be 3 numbers",
    'glm("am ~ wt", binomial, mtcars, start=[[1], 2])': "'start'",
    'aov("mpg ~ wt + Error(factor(cyl))", mtcars, tol=5)': "'tol'",
    'TukeyHSD(aov("weight ~ group", PlantGrowth), [[1]])': "'which'",
    'summary(aov("weight ~ group", PlantGrowth), split={1: {}})': "'split'",
    "lm_fit([[1, 2], [3]], [1, 2])": "'x'",
    "lm_fit([[1], [3]], np.empty((2, 0)))": "'y'",
    "glm_fit([[1], [3]], [[1], [1, 2]])": "'y'",
    'update(lm("mpg ~ wt", mtcars), singular_ok="FALSE")': "True or False",
    'update(lm("mpg ~ wt", mtcars), ". ~ hp", contrasts=np.ones((2, 2)))': "'contrasts'",
    "ssc(adj=np.array([1, 2]))": "True or False",
}


@pytest.mark.filterwarnings("ignore::pylm.PylmWarning")
@pytest.mark.parametrize("script", CAUSES)
def test_the_cause_is_named(script):
    with pytest.raises(PylmError, match=CAUSES[script]):
        run_script(script)
