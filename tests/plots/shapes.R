# The user coordinates of a picture, and those of its bars or boxes. shapes.py gives the same.
shapes <- function(picture) {
  pdf(NULL)
  on.exit(dev.off())
  dev.control("enable")
  picture
  calls <- lapply(recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  corners <- do.call(rbind, lapply(calls, function(call) switch(c(call[[1]]$name, "")[1],
    C_rect = with(data.frame(l = c(call[[2]]), b = c(call[[3]]), r = c(call[[4]]), t = c(call[[5]])),
                  cbind(c(l, l, r, r), c(b, t, b, t))[rep(!is.na(b + t), 4), ]),
    C_polygon = cbind(call[[2]], call[[3]])
  )))
  c(par("usr"), sort(unique(round(corners[, 1], 9))), sort(unique(round(corners[, 2], 9))))
}
