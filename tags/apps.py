from django.apps import AppConfig

from scheduling import registry


class TagsConfig(AppConfig):
    name = "tags"

    def ready(self) -> None:
        from tags.offline.kind import OfflineKind  # Kinds use models.
        from tags.tagging.kind import TagKind

        registry.register(OfflineKind(), TagKind())
