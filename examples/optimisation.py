"""Lesson 2: find a minimum by search, then find a regression line the same way."""

import numpy as np

from pylm import *

set_seed(5)


def f(x):
    return (x + 0.5) ** 2


# The minimum is at -0.5. Nelder-Mead stops at -0.4, where its two points straddle the minimum at
# equal heights, and warns that it is unreliable in one dimension.
print(optim(par=0.5, fn=f))

# Brent's method is made for one dimension.
print(optimize(f, c(-2, 2)))

# The least-squares line is the one with the smallest residual sum of squares.
x = c(1, 2, 3, 4, 5, 6, 7)
y = c(3, 4, 7, 8, 9, 13, 18)


def rss(b):
    return np.sum((y - b[0] - b[1] * x) ** 2)


searched = optim(par=c(0, 0), fn=rss)
print(searched)

# lm solves the same problem exactly.
fit = lm("y ~ x")
print(fit)
print("The search missed the coefficients by:")
rprint(searched.par - coef(fit), digits=2)
