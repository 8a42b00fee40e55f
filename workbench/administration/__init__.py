"""The Django admin. It acts through the services, and shows no secret and no rows."""
