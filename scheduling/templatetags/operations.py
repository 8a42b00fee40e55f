from django import template

from scheduling.models import Run
from scheduling.operations.statuses import STATUSES, Status, status_of

register = template.Library()


@register.filter
def status(subject: Run | str) -> Status:
    """Of a run, or of a bare state."""
    return (
        status_of(subject.state, subject.type, subject.undone)
        if isinstance(subject, Run)
        else STATUSES[subject]
    )
