"""Evaluating expressions on a Dask frame, a partition at a time."""
