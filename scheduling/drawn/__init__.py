"""What the job kinds that are drawn on a canvas share."""
