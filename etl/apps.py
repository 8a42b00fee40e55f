from django.apps import AppConfig

from scheduling import registry


class EtlConfig(AppConfig):
    name = "etl"

    def ready(self) -> None:
        from etl.canvas.kind import CanvasKind  # Kinds use models.
        from etl.node.kind import EtlNode
        from etl.sql.kind import SqlKind
        from etl.sql.parts import ResourceKind, TemplateKind
        from scheduling.workflows import nodes

        registry.register(CanvasKind(), SqlKind(), ResourceKind(), TemplateKind())
        nodes.register(EtlNode())
