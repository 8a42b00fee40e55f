"""Django's PostgreSQL backend with SQLite's promises, so that no other code need know which."""
