"""The summary of `aov`."""

from pylm.inference.anova import sequential_table
from pylm.models.aov import AnalysisOfVariance
from pylm.printing.anova_table import AnovaTable
from pylm.printing.report import Report, report_digits
from pylm.printing.text import pad_all


class VarianceSummary(Report, list[AnovaTable]):
    """As in R, a list that holds the one table: ``summary(fit)[0]["Pr(>F)"]``."""

    def __init__(self, fit: AnalysisOfVariance, intercept: bool = False) -> None:
        table = sequential_table(fit, (), intercept)
        super().__init__([table if fit.df_residual else AnovaTable(table.iloc[:-1, :3])])
        self._margin = len("(Intercept)") * fit.terms.intercept
        self._omission = fit.omission_text()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        # R leaves room for the intercept's label, even when it does not show that row.
        table = AnovaTable(self[0].set_axis(pad_all(self[0].index, width=self._margin)))
        note = f"{self._omission}\n" if self._omission else ""
        return table.render(report_digits(digits), signif_stars) + note
