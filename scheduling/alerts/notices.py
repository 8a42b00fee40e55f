"""A person's own list of alerts."""

from django.db.models import Case, QuerySet, TextField, Value, When
from django.db.models.functions import Concat

from scheduling.alerts.models import Notice
from scheduling.models import Job
from workbench.projects import access
from workbench.projects.models import User


def unread(user: User) -> QuerySet[Notice]:
    return Notice.objects.filter(user=user, read=False)


def of(user: User) -> QuerySet[Notice]:
    """Each with the `words` to search it by, which name no job that the user may not view."""
    visible = access.restrict(Job.objects.all(), user, access.Action.VIEW)
    words = Case(
        When(alert__job__in=visible, then=_words("alert__run")),
        When(run__job__in=visible, then=_words("run")),
        default=Value(""),
        output_field=TextField(),
    )
    notices = Notice.objects.filter(user=user).annotate(words=words).order_by("-pk")
    return notices.select_related("user", "alert__job", "alert__run__job__project", "run__job__project")


def _words(run: str) -> Concat:
    project, code, name = (f"{run}__job__{field}" for field in ("project__code", "code", "name"))
    parts = (project, Value("."), code, Value(" "), name, Value(" "), f"{run}__business_date")
    return Concat(*parts, output_field=TextField())


def mark_read(user: User, first: int, last: int) -> None:
    """Takes a range of ids, so that "all" spares what came after the page was drawn."""
    unread(user).filter(pk__range=(first, last)).update(read=True)
