"""Python's arrays, columns and frames as R values, and back."""
