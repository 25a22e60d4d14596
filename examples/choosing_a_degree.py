"""Multiple regression: choose a polynomial's degree on held-out rows, then bootstrap the fit."""

import numpy as np
import pandas as pd

from pylm import *
from pylm.datasets import airquality

air = na_omit(airquality)
set_seed(1)
train = sample(len(air), 74)

# Row numbers count from 1 in sample() and inside quotes, and from 0 in pandas.
held_out = air.drop(air.index[train - 1])

errors = []
for degree in range(1, 5):  # noqa: B007 (the formula reads it)
    fit = lm("log(Ozone) ~ poly(Wind, degree) + Temp + Solar.R", data=air, subset="train")
    errors.append(mean((np.log(held_out["Ozone"]) - predict(fit, held_out)) ** 2))
rprint(data_frame(degree=seq(1, 4), test_error=errors))

best = np.argmin(errors) + 1
straight = lm("log(Ozone) ~ Wind + Temp + Solar.R", data=air)
curved = update(straight, ". ~ . - Wind + poly(Wind, best)")
print(summary(curved))
print(anova(straight, curved))
rprint(AIC(straight, curved))

days = {"Wind": c(5, 15), "Temp": c(90, 65), "Solar.R": 200}
rprint(np.exp(predict(curved, days, interval="prediction")))

draws = []
for _ in range(200):
    rows = sample(len(air), replace=True)
    draws.append(coef(update(straight, data=air.iloc[rows - 1])))
rprint(pd.DataFrame(draws).std())
