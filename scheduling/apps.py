from django.apps import AppConfig

from scheduling import registry


class SchedulingConfig(AppConfig):
    name = "scheduling"

    def ready(self) -> None:
        from scheduling.functions.kind import FunctionKind  # Kinds use models.
        from scheduling.workflows import job_node, kind, nodes

        registry.register(kind.WorkflowKind(), FunctionKind())
        nodes.register(job_node.JobNode())
