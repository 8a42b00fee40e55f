"""Dev-Prod projects: the development twin, and releases from it to production."""
