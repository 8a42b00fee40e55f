from django.apps import AppConfig

from scheduling import registry


class EtlConfig(AppConfig):
    name = "etl"

    def ready(self) -> None:
        from etl.canvas.kind import CanvasKind  # Kinds use models.

        registry.register(CanvasKind())
