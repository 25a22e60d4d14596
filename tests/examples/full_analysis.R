savings <- LifeCycleSavings
summary(savings)
round(cor(savings), 2)

full <- lm(sr ~ ., data = savings)
summary(full)
car::vif(full)

fit <- step(full)
confint(fit)

shapiro.test(residuals(fit))
lmtest::bptest(fit)
lmtest::coeftest(fit, vcov = sandwich::vcovHC)

head(sort(hatvalues(fit), decreasing = TRUE), 3)
head(sort(cooks.distance(fit), decreasing = TRUE), 3)
summary(influence.measures(fit))

keep <- cooks.distance(fit) < max(cooks.distance(fit))
summary(update(fit, subset = keep))
