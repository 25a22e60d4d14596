"""A few wild values drag a least-squares line away; rq and theil_sen stay with the rest."""

import pandas as pd

from pylm import *

set_seed(1)
x = seq(1, 40)
clean = data_frame(x=x, y=2 + 0.5 * x + rnorm(40))
# A slipped decimal point makes three responses ten times too large.
slipped = clean.copy()
slipped.loc[[33, 36, 38], "y"] *= 10
# The same slip in the predictor gives three rows great leverage.
levered = clean.copy()
levered.loc[[33, 36, 38], "x"] *= 10

print("The true line is y = 2 + 0.5 x.")
for title, rows in [("No outliers", clean), ("Outliers in y", slipped), ("Outliers in x", levered)]:
    fits = {model.__name__: model("y ~ x", data=rows) for model in (lm, rq, theil_sen)}
    print(f"\n{title}:")
    rprint(pd.DataFrame({name: coef(fit) for name, fit in fits.items()}).round(2))

print("\nrq resists outliers in y. Only theil_sen resists those in x too.")
