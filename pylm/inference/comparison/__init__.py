"""Analysis of variance, and the submodels and tests that it rests on."""
