"""Nearest neighbours, from a formula or from matrices."""
