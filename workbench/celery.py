import gc
import os
import threading
from importlib import import_module

from celery import Celery, signals

from scheduling.alerts import pulses

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "workbench.settings")
app = Celery("tagloom")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

DATA_STACK = (
    "workbench.engine.stages",
    "workbench.engine.estimating",
    "workbench.engine.store",
    "workbench.engine.reading.files",
)


@signals.worker_process_init.connect
def warm_up(**_: object) -> None:
    """Spares the first run the imports. They start threads, so they come after the fork."""
    for module in DATA_STACK:
        import_module(module)
    # Or a full collection would walk all that was imported, in the middle of some run.
    gc.freeze()


@signals.worker_ready.connect
def start_pulse(**_: object) -> None:
    """In the main process, so that it goes on while every child is busy."""
    threading.Thread(target=pulses.keep_giving, args=["worker"], daemon=True).start()


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """Having a receiver stops Celery from configuring logging itself."""
