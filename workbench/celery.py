import gc
import os
import threading
from importlib import import_module

from celery import Celery, Task, signals
from kombu.exceptions import OperationalError

from scheduling.alerts import pulses
from workbench.monitoring import logs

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


def broker_fault(retries: int = 1) -> str:
    """Nothing, if it answers."""
    with app.connection_for_write() as broker:
        try:
            broker.ensure_connection(max_retries=retries, interval_start=1)
        except OperationalError as error:
            return f"{broker.as_uri()} does not answer. {error}"
    return ""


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


@signals.task_prerun.connect
def name_the_run(sender: Task, args: list[int], **_: object) -> None:
    """It lasts until the next task, since Celery logs a task's failure after its end."""
    logs.set_run(args[0] if sender.name == "scheduling.tasks.execute_run" else None)


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """Having a receiver stops Celery from configuring logging itself."""
