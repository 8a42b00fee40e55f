from workbench.projects.models import AuditEntry, Project, User


def record(actor: User, project: Project | None, action: str) -> None:
    """What is of no project is shown to site administrators, in every project's trail."""
    AuditEntry.objects.create(project=project, actor=actor, action=action)
