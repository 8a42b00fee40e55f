import os
from importlib import import_module

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "workbench.settings")
app = Celery("tagloom")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

DATA_STACK = ("duckdb", "pandas", "pyarrow.parquet", "sqlglot", "workbench.engine.reading.files")


@signals.worker_process_init.connect
def warm_up(**_: object) -> None:
    """Spares the first run the imports. They start threads, so they come after the fork."""
    for module in DATA_STACK:
        import_module(module)


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """Having a receiver stops Celery from configuring logging itself."""
