"""Record R's answers in case files: ``python -m tests.record_r tests/models/rlm.toml ...``.

A case has an `id`, a script in R (`r`) and its port (`py`). This fills in what R printed (`text`)
or, where the case has an `rtol`, the numbers in R's `result` (`values`, row by row), and the
distinct texts of R's `warnings`. Cases with `error_mentions` expect a `PylmError` and need no
answer. `RSCRIPT` names R 4.5's Rscript, which needs jsonlite and the packages that the cases load.
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import tomli_w

RUNNER = """
suppressMessages({library(splines); birthwt <- MASS::birthwt; Insurance <- MASS::Insurance})
on_demand <- list(
  car = c("Anova", "vif"), sandwich = c("vcovHC", "vcovCL"), broom = c("tidy", "glance", "augment"),
  lmtest = c("coeftest", "bptest", "dwtest"), quantreg = "rq", class = "knn", MASS = "rlm"
)
for (package in names(on_demand)) for (name in on_demand[[package]]) autoload(name, package)
files <- commandArgs(TRUE)
defaults <- options()
answer <- function(script) {
  on.exit(options(defaults))
  scope <- new.env(parent = globalenv())
  warned <- character()
  printed <- tempfile()
  run <- function() for (line in parse(text = script, keep.source = FALSE)) {
    shown <- withVisible(eval(line, scope))
    if (shown$visible) print(shown$value)
  }
  failure <- tryCatch({
    withCallingHandlers(capture.output(run(), file = printed), warning = function(w) {
      warned <<- union(warned, conditionMessage(w))
      invokeRestart("muffleWarning")
    })
    ""
  }, error = conditionMessage)
  values <- if (is.null(scope$result)) numeric() else as.double(t(as.matrix(scope$result)))
  text <- paste0("", readChar(printed, file.size(printed), TRUE))
  list(text = text, warnings = I(warned), error = failure,
       values = I(sprintf("%.17g", values)))
}
answers <- lapply(jsonlite::fromJSON(files[1]), answer)
jsonlite::write_json(answers, files[2], auto_unbox = TRUE)
"""


def ask_r(scripts):
    """Run each script in R; give its `text`, `values`, `warnings` and `error`."""
    with tempfile.TemporaryDirectory() as folder:
        runner, asked, answered = (Path(folder, name) for name in ("run.R", "in", "out"))
        runner.write_text(RUNNER)
        asked.write_text(json.dumps(list(scripts)))
        command = [os.environ.get("RSCRIPT", "Rscript"), runner, asked, answered]
        subprocess.run(command, check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
        answers = json.loads(answered.read_text("utf-8"))
    for answer in answers:
        answer["values"] = [float(value.replace("NA", "nan")) for value in answer["values"]]
    return answers


def record(path):
    cases = tomllib.loads(path.read_text("utf-8"))["case"]
    wanted = [case for case in cases if "error_mentions" not in case]
    for case, answer in zip(wanted, ask_r(case["r"] for case in wanted), strict=True):
        if answer["error"]:
            sys.exit(f"{path}: R failed on {case['id']}: {answer['error']}")
        kind = "values" if "rtol" in case else "text"
        case[kind] = answer[kind]
        case.pop("warnings", None)
        if answer["warnings"]:
            case["warnings"] = answer["warnings"]
    tables = ("[[case]]\n" + tomli_w.dumps(case, multiline_strings=True) for case in cases)
    path.write_text("\n".join(tables), "utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(Path(name))
