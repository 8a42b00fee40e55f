from django.apps import AppConfig

from scheduling import registry


class SchedulingConfig(AppConfig):
    name = "scheduling"

    def ready(self) -> None:
        from scheduling.workflows import job_node, kind, nodes  # Kinds use models.

        registry.register(kind.WorkflowKind())
        nodes.register(job_node.JobNode())
