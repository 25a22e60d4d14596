"""Results as data frames, and fits side by side."""
