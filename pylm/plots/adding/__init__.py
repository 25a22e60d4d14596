"""What is added to the current picture."""
