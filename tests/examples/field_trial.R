# Barley trial: irrigation on whole plots, nitrogen on subplots, five blocks
library(emmeans)
library(car)
set.seed(1962)
trial <- expand.grid(nitro = c(0, 40, 80, 120),
                     water = c("none", "early", "full"),
                     block = paste0("B", 1:5))
trial$N <- factor(trial$nitro)
trial$plot <- interaction(trial$block, trial$water)
trial$yield <- with(trial, round(42 + c(0, 4, 7)[water] +
  c(0.13, 0.17, 0.21)[water] * nitro - 0.0007 * nitro^2 +
  rnorm(5, sd = 3)[block] + rnorm(15, sd = 2)[plot] + rnorm(60, sd = 1.7), 1))
str(trial, give.attr = FALSE)
head(trial, 8)
xtabs(~ water + N, trial)
replications(yield ~ block + water * N, trial)

# Tables of means and first pictures
cell <- with(trial, tapply(yield, list(water, N), mean))
round(addmargins(cell, FUN = mean, quiet = TRUE), 2)
aggregate(yield ~ water, trial, function(y) c(mean = mean(y), sd = sd(y)))
ftable(xtabs(yield ~ block + water + N, trial))
par(mfrow = c(1, 2))
boxplot(yield ~ water, trial, col = "lightblue", ylab = "Yield (dt/ha)")
boxplot(yield ~ N, trial, col = "lightgreen", xlab = "Nitrogen (kg/ha)")
par(mfrow = c(1, 1))
with(trial, interaction.plot(N, water, yield, type = "b", pch = 1:3))

# Orthogonal contrasts, planned before sowing
contrasts(trial$water) <- cbind(irrigated = c(-2, 1, 1), amount = c(0, -1, 1))
contrasts(trial$N) <- contr.poly(4)
contrasts(trial$water)
fit <- aov(yield ~ water * N + Error(block / water), data = trial)
fit
summary(fit)
summary(fit, split = list(water = list(irrigated = 1, amount = 2),
                          N = list(linear = 1, quadratic = 2)))
model.tables(fit, type = "means")
model.tables(fit, type = "effects", se = TRUE)

# Ignoring the whole plots tests irrigation against the wrong error
wrong <- aov(yield ~ block + water * N, data = trial)
summary(wrong)
whole <- aggregate(yield ~ block + water, trial, mean)
whole.fit <- aov(yield ~ block + water, data = whole)
anova(whole.fit)
TukeyHSD(whole.fit, "water")

# Variance components and least significant differences
a <- summary(fit)[["Error: block:water"]][[1]]
b <- summary(fit)[["Error: Within"]][[1]]
Ea <- a[nrow(a), "Mean Sq"]
Eb <- b[nrow(b), "Mean Sq"]
c(whole.plot = (Ea - Eb) / 4, subplot = Eb)
sed <- sqrt(2 * c(water = Ea / 20, N = Eb / 15, N.in.water = Eb / 5))
lsd <- qt(0.975, c(8, 36, 36)) * sed
round(cbind(sed, lsd), 2)
cat(sprintf("Subplot CV: %.1f%%\n", 100 * sqrt(Eb) / mean(trial$yield)))

# Marginal means
em.water <- emmeans(fit, ~ water)
em.water
pairs(em.water)
contrast(em.water, list("irrigated - dry" = c(-1, 0.5, 0.5)))
em.N <- emmeans(fit, ~ N | water)
em.N
contrast(em.N, "poly")
confint(contrast(em.N, "trt.vs.ctrl", adjust = "bonferroni"))
mids <- barplot(cell, beside = TRUE, ylim = c(0, 85), col = gray(c(0.9, 0.6, 0.3)),
                xlab = "Nitrogen (kg/ha)", ylab = "Mean yield")
text(mids, cell, round(cell), pos = 3, cex = 0.8)
legend("topleft", rownames(cell), fill = gray(c(0.9, 0.6, 0.3)), bty = "n")

# Check the subplot errors
within.fit <- lm(yield ~ plot + N + water:N, data = trial)
trial$res <- resid(within.fit)
shapiro.test(trial$res)
bartlett.test(res ~ N, data = trial)
leveneTest(res ~ water, data = trial)
trial[abs(rstandard(within.fit)) > 2, c("block", "water", "N", "yield")]
par(mfrow = c(1, 2))
plot(fitted(within.fit), trial$res, xlab = "Fitted", ylab = "Residual")
abline(h = 0, lty = 2)
qqnorm(trial$res)
qqline(trial$res)

# Economic optimum, when 1 kg of nitrogen costs 0.06 dt of grain
response <- lm(yield ~ plot + water:nitro + I(nitro^2), data = trial)
anova(response, within.fit)
beta <- coef(response)
slopes <- beta[grep(":nitro", names(beta))]
optimum <- (0.06 - slopes) / (2 * beta["I(nitro^2)"])
names(optimum) <- levels(trial$water)
round(optimum)

# Response curves through the treatment means
par(mfrow = c(1, 1))
doses <- c(0, 40, 80, 120)
matplot(doses, t(cell), pch = 1:3, col = 1:3,
        xlab = "Nitrogen (kg/ha)", ylab = "Yield (dt/ha)")
for (i in 1:3) {
  q <- lm(yield ~ nitro + I(nitro^2), data = trial,
          subset = water == levels(water)[i])
  print(round(coef(q), 4))
  curve(predict(q, data.frame(nitro = x)), add = TRUE, col = i)
}
legend("topleft", levels(trial$water), pch = 1:3, col = 1:3, title = "Irrigation")

# How many blocks would detect an irrigation effect of 3 dt/ha? (approximate)
power.t.test(delta = 3, sd = sqrt(Ea / 4), power = 0.8)
