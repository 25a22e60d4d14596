# The arguments of each drawing operation of one kind, such as "polygon", from the display list.
recorded <- function(picture, kind) {
  pdf(NULL)
  on.exit(dev.off())
  dev.control("enable")
  picture
  calls <- lapply(recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  lapply(Filter(function(call) identical(call[[1]]$name, paste0("C_", kind)), calls), `[`, -1)
}

# The colour of each cell of an image, down its columns, and "" where it is clear.
cell_colours <- function(picture) {
  cells <- recorded(picture, "image")[[1]]
  cat(ifelse(is.na(cells[[3]]), "", tolower(cells[[4]][cells[[3]] + 1])), sep = ",")
  cat("\n")
}
