"""My Permissions: asking for grants, and deciding on what others ask for."""
