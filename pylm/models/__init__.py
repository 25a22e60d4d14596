"""A module or a package for each model, over a shared formula front end."""
