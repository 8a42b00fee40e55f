"""The place for job kinds that shape and move tables."""
