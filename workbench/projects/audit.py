from workbench.projects.models import AuditEntry, Project, User


def record(actor: User, project: Project, action: str) -> None:
    AuditEntry.objects.create(project=project, actor=actor, action=action)
