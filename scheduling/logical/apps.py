from django.apps import AppConfig

from scheduling import registry


class LogicalConfig(AppConfig):
    name = "scheduling.logical"

    def ready(self) -> None:
        from scheduling.logical.kind import LogicalKind  # Kinds use models.

        registry.register(LogicalKind())
