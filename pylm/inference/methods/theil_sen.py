"""What the verbs mean for `theil_sen`."""

from pylm.inference.summaries.theil_sen import sen_intervals
from pylm.inference.uncertainty.confint import confint_verb
from pylm.models.theil_sen import TheilSenLine

confint_verb.register(TheilSenLine)(sen_intervals)
