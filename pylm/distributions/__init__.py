"""Densities, probabilities and quantiles, with R's arguments: a module for each kind."""
