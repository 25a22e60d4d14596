"""Least squares and its relatives, on bare arrays: no names and no pandas."""
