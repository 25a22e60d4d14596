"""Pictures of intervals, replicates, searches and profiles."""
