"""Histograms, box plots, bars and other pictures of groups."""
