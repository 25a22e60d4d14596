"""Designed experiments, and a curve with linear parameters."""

FITS = {
    "maov": ("iris", "", 'aov("cbind(Sepal.Length, Petal.Width) ~ Species", data)'),
    "aovlist": ("oats", "", 'aov("Y ~ N * V + Error(B/(V + N))", data.iloc[1:])'),
    "nls_plinear": (
        "Puromycin",
        "",
        'nls("rate ~ cbind(1, gap = exp(-conc/th))", data, {"th": 0.3}, algorithm="plinear")',
    ),
}
