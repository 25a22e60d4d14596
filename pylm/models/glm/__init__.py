"""Generalised linear models: `glm`, its families and its fitter."""
