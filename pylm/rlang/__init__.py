"""Evaluating R expressions on Python data, without ``eval``."""
