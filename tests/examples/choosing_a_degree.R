air <- na.omit(airquality)
set.seed(1)
train <- sample(nrow(air), 74)
held_out <- air[-train, ]

errors <- c()
for (degree in 1:4) {
  fit <- lm(log(Ozone) ~ poly(Wind, degree) + Temp + Solar.R, data = air, subset = train)
  errors[degree] <- mean((log(held_out$Ozone) - predict(fit, held_out))^2)
}
data.frame(degree = 1:4, test_error = errors)

best <- which.min(errors)
straight <- lm(log(Ozone) ~ Wind + Temp + Solar.R, data = air)
curved <- update(straight, . ~ . - Wind + poly(Wind, best))
summary(curved)
anova(straight, curved)
AIC(straight, curved)

days <- data.frame(Wind = c(5, 15), Temp = c(90, 65), Solar.R = 200)
exp(predict(curved, days, interval = "prediction"))

draws <- replicate(200, coef(update(straight, data = air[sample(nrow(air), replace = TRUE), ])))
apply(draws, 1, sd)
