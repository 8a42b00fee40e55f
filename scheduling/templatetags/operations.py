from django import template
from django.utils.translation import gettext

from scheduling.models import Run
from scheduling.operations.statuses import STATUSES, Status, status_of
from scheduling.staleness.notices import marks_in
from workbench.projects.models import Project, User

register = template.Library()


@register.filter
def status(subject: Run | str) -> Status:
    """Of a run, or of a bare state."""
    return (
        status_of(subject.state, subject.type, subject.undone, subject.note)
        if isinstance(subject, Run)
        else STATUSES[subject]
    )


@register.simple_tag
def late_data_label(user: User, project: Project) -> str:
    return (
        gettext("Late data ({count:,})").format(count=count)
        if (count := marks_in(user, project).count())
        else gettext("Late data")
    )
