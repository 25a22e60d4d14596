# R's side of fingerprints.py.
sq <- function(x) x * x
wall <- function(distance, value) if (distance > 0) value else Inf

fingerprints <- function(par, fn, gr = NULL, ...) {
  for (run in list(list("Nelder-Mead", 1), list("BFGS", 1), list("CG", 1), list("CG", 2), list("CG", 3))) {
    seen <- list()
    logged <- function(p) {
      seen[[length(seen) + 1]] <<- p + 0
      fn(p)
    }
    control <- list(..., type = run[[2]], warn.1d.NelderMead = FALSE)
    fit <- optim(par, logged, gr, method = run[[1]], control = control, hessian = TRUE)
    numbers <- c(unlist(seen), fit$par, fit$value, fit$hessian) + 0
    digest <- tools::md5sum(bytes = writeBin(numbers, raw(), endian = "little"))
    cat(run[[1]], run[[2]], length(seen), na.omit(fit$counts), fit$convergence, paste0(digest, "\n"))
  }
}
