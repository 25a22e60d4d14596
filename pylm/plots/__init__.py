"""R's plots, drawn by matplotlib, which loads on first use."""
