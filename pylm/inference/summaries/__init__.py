"""`summary`, and a module for each kind of result that it gives."""
