"""R's random numbers for R's seed."""
