"""Settings, URLs, Celery and the command line: the only code that knows every app."""
