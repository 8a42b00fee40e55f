from django.apps import AppConfig

from scheduling import registry


class FoldersConfig(AppConfig):
    name = "etl.folders"

    def ready(self) -> None:
        from etl.folders.kind import FolderLoadKind  # Kinds use models.

        registry.register(FolderLoadKind())
