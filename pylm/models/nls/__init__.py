"""Nonlinear least squares: `nls`, its formulas and its solvers."""
