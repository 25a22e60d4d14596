"""Checks of a fit: influence, collinearity and tests of the residuals."""
