"""The diagnostic pictures of a fit."""
