from django.apps import AppConfig

from scheduling import registry


class TagsConfig(AppConfig):
    name = "tags"

    def ready(self) -> None:
        from tags.audiences.kind import AudienceKind  # Kinds use models.
        from tags.entities.kind import EntityKind
        from tags.offline.kind import OfflineKind
        from tags.tagging.kind import TagKind

        registry.register(OfflineKind(), TagKind(), AudienceKind(), EntityKind())
