"""Late data: which results it has made stale, repairing them, and holding runs whose data is missing."""
