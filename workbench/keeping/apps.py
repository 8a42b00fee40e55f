from celery.signals import task_prerun
from django.apps import AppConfig
from django.core.signals import request_started

from workbench.keeping.erasure import caches


class KeepingConfig(AppConfig):
    name = "workbench.keeping"

    def ready(self) -> None:
        request_started.connect(caches.heed)
        task_prerun.connect(caches.heed)
