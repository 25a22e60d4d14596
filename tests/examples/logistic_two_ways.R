birthwt <- MASS::birthwt
birthwt$race <- factor(birthwt$race, labels = c("white", "black", "other"))
fit <- glm(low ~ scale(lwt) + race + smoke + ht, family = binomial, data = birthwt)
summary(fit)
drop1(fit, test = "Chisq")
print(exp(confint(fit)), digits = 3)
mean((fitted(fit) > 0.5) == birthwt$low)

minus_log_likelihood <- function(b, x, y) {
  eta <- x %*% b
  -sum(y * eta - log1p(exp(eta)))
}
gradient <- function(b, x, y) t(x) %*% (plogis(x %*% b) - y)

found <- optim(0 * coef(fit), minus_log_likelihood, gradient, method = "BFGS", hessian = TRUE,
               x = model.matrix(fit), y = fit$y)
found$counts

both <- data.frame(glm = coef(fit), optim = found$par, glm_se = sqrt(diag(vcov(fit))),
                   optim_se = sqrt(diag(solve(found$hessian))))
print(both, digits = 5)
logLik(fit)
-found$value
