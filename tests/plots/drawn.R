# Prints what a plot drew, read from the device's display list. drawn.py prints the same of pylm's.
say <- function(name, items) cat(name, ": ", paste(items, collapse = ", "), "\n", sep = "")
numbers <- function(values) sprintf("%.6g", round(values, 9) + 0)

# The count of points, and sums that change if one of them moves or two change places.
digest <- function(x, y) {
  kept <- is.finite(x) & is.finite(y)
  places <- sqrt(seq_len(sum(kept)))
  numbers(c(sum(kept), sum(places * x[kept]), sum(places * y[kept])))
}

drawn <- function(picture, parts) {
  pdf(NULL)
  on.exit(dev.off())
  dev.control("enable")
  picture
  calls <- lapply(recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  named <- function(name) Filter(function(call) identical(call[[1]]$name, name), calls)
  traced <- function(types, colour = NULL) {
    wanted <- function(call) call[[3]] %in% types && (is.null(colour) || identical(paste(call[[6]]), colour))
    xy <- lapply(Filter(wanted, named("C_plotXY")), `[[`, 2)
    x <- as.double(unlist(lapply(xy, `[[`, "x")))
    y <- as.double(unlist(lapply(xy, `[[`, "y")))
    # The order in which strokes are drawn does not matter.
    rows <- if (is.null(colour)) seq_along(x) else order(x, y)
    digest(x[rows], y[rows])
  }
  usr <- par("usr")
  for (part in strsplit(parts, " ")[[1]]) say(part, switch(part,
    limits = numbers(usr),
    ticks = numbers(c(axTicks(1), axTicks(2))),
    titles = unlist(named("C_title")[[1]][4:5]),
    points = traced(c("p", "h")),
    names = tail(named("C_text"), 1)[[1]][[3]],
    straight = numbers(unlist(tail(named("C_abline"), 1)[[1]][2:3])),
    black = traced("l", "black"),
    red = traced("l", "2"),
    gray = traced("l", "8"),
    orange = traced("l", "orange")
  ))
}
