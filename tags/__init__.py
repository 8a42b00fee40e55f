"""Entity types, offline datasets and tags."""
