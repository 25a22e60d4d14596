"""Pictures of variables, functions and surfaces."""
