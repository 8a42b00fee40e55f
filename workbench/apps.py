from importlib import import_module

from django.apps import AppConfig
from django.utils import translation

from workbench.engine.words import translate_with


class WorkbenchConfig(AppConfig):
    name = "workbench"

    def ready(self) -> None:
        # Tasks are sent through whichever Celery app exists.
        import_module("workbench.celery")
        translate_with(translation)
