"""Intervals, tests and covariances of coefficients."""
