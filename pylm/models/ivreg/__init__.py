"""Instrumental-variable regression."""
