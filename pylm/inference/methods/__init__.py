"""What the verbs mean for each model other than `lm`, `aov` and `glm`."""
