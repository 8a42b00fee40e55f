"""Rules that a dataset's rows must meet, tested before each new version becomes visible."""
