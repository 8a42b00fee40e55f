"""What administrators do with compute sources."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from scheduling.compute.models import Binding, ComputeSource
from scheduling.compute.reaching import on_source
from scheduling.models import Job
from scheduling.submission import spark
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.models import Project, User
from workbench.projects.sealing import seal
from workbench.ui.budgets import work_budget

TEST_SECONDS = 60


@transaction.atomic
def save(
    user: User, source: ComputeSource, token: str = "", drops_token: bool = False, **values: Any
) -> ComputeSource:
    """With no token, a stored one stays, unless it would now be sent somewhere else."""
    access.require_administrator(user)
    changed = {key for key, value in values.items() if getattr(source, key) != value}
    if ComputeSource.objects.filter(code=values.get("code")).exclude(pk=source.pk).exists():
        raise Invalid([Finding(("code",), _("Another compute source has this code."))])
    if token or drops_token:
        source.sealed_token = token and seal(token)
        changed.add("token")
    elif source.sealed_token and changed & {"address", "uses_tls"}:
        raise Invalid([Finding(("token",), _("Enter it again, since the server has changed."))])
    action = f"Changed {', '.join(sorted(changed)) or 'nothing'} of" if source.pk else "Made"
    vars(source).update(values)
    if source.sealed_token and not source.uses_tls and not source.address.startswith("sc://localhost:"):
        raise Invalid([Finding(("uses_tls",), _("A token is sent only over TLS, or to localhost."))])
    source.save()
    audit.record(user, None, f"{action} the compute source {source.code}")
    return source


def test(user: User, source: ComputeSource) -> str:
    from workbench.engine.spark.probing import probe  # Only work on rows imports the data stack.

    access.require_administrator(user)
    with on_source(source, work_budget(seconds=TEST_SECONDS)) as budget:
        version = probe(settings.DATA_ROOT, budget)
    return _("Spark %(version)s answers, and reads and writes the data folder.") % {"version": version}


@transaction.atomic
def bind(user: User, source: ComputeSource, project: Project) -> None:
    access.require_administrator(user)
    Binding.objects.update_or_create(project=project.home, defaults={"source": source})
    audit.record(user, project.home, f"Bound the project to the compute source {source.code}")


@transaction.atomic
def unbind(user: User, binding: Binding) -> None:
    access.require_administrator(user)
    audit.record(user, binding.project, f"Unbound the project from the compute source {binding.source.code}")
    binding.delete()


def refused_jobs(user: User, project: Project) -> list[tuple[Job, Finding]]:
    """The published jobs whose runs would fail on Spark, each with the first cause."""
    found = []
    for job in (
        project.jobs.filter(published__isnull=False).select_related("published", "project").order_by("code")
    ):
        # A job that is broken on every engine is not Spark's concern.
        with suppress(UserError):
            subject = Submission(user, job, job.shown.definition)
            if not (subject.missing or subject.faults):
                found += [(job, finding) for finding in spark.refusals(subject)[:1]]
    return found


@transaction.atomic
def delete(user: User, source: ComputeSource) -> None:
    access.require_administrator(user)
    if source.bindings.exists():
        raise UserError(_("Unbind its projects first."))
    audit.record(user, None, f"Deleted the compute source {source.code}")
    source.delete()
