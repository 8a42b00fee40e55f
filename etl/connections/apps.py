from django.apps import AppConfig

from scheduling import registry


class ConnectionsConfig(AppConfig):
    name = "etl.connections"

    def ready(self) -> None:
        from etl.delivery.kind import DeliveryKind  # Kinds use models.
        from etl.sync.kind import SyncKind

        registry.register(SyncKind(), DeliveryKind())
