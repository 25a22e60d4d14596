"""Lesson 1: the least-squares line, by hand and then by lm."""

from pathlib import Path

from matplotlib import pyplot

from pylm import *

x = c(1, 2, 3, 4, 5, 6, 7)
y = c(3, 4, 7, 8, 9, 13, 18)
rprint(data_frame(x=x, y=y))

print("\nThe means of x and y:")
rprint(mean(x))
rprint(mean(y))

print("\nThe deviations from the means, their products and the squares:")
dx, dy = x - mean(x), y - mean(y)
rprint(data_frame(x=x, y=y, dx=dx, dy=dy, dx_dy=dx * dy, dx_squared=dx**2))

# The line passes through the point of means.
slope = sum(dx * dy) / sum(dx**2)
intercept = mean(y) - slope * mean(x)
print("\nThe slope, sum(dx * dy) / sum(dx^2):")
rprint(slope)
print("The slope again, sd(y) / sd(x) * cor(x, y):")
rprint(sd(y) / sd(x) * cor(x, y))
print("The intercept, mean(y) - slope * mean(x):")
rprint(intercept)

fit = lm("y ~ x")
print(fit)

ax = plot(x, y, ylim=c(0, 20))
abline(fit, col="red")
abline(v=mean(x))
abline(h=mean(y))

if ax.figure.canvas.required_interactive_framework:
    pyplot.show()
else:
    path = Path("least_squares.png").resolve()
    ax.figure.savefig(path)
    print(f"There is no screen, so the plot is saved as {path}")
