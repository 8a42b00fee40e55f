"""What other pages show of data checks."""

from collections.abc import Iterable
from typing import Any

from django import template

from workbench.catalog.checks import history
from workbench.catalog.checks.models import Examination, Outcome
from workbench.catalog.models import Dataset, Upload
from workbench.projects.models import User

register = template.Library()


@register.inclusion_tag("checks/_badge.html")
def checks_badge(dataset: Dataset) -> dict[str, Any]:
    return {"trouble": history.last_trouble(dataset.stored)}


@register.inclusion_tag("checks/_links.html")
def checks_of_run(user: User, run: Any) -> dict[str, Any]:
    """With those of its nodes. Only each dataset's last, since a retry may have mended it."""
    runs = [run.pk, *run.children.filter(set_aside=False).values_list("pk", flat=True)]
    found = Examination.objects.filter(run__in=runs).select_related("dataset__project").order_by("pk")
    return _links(user, {(each.run, each.dataset_id): each for each in found}.values())


@register.inclusion_tag("checks/_links.html")
def checks_of_upload(upload: Upload) -> dict[str, Any]:
    found = Examination.objects.filter(author=upload.user, created_at__gte=upload.created_at)
    return _links(upload.user, found.filter(outcome=Outcome.BLOCKED, refusal=upload.error)[:1])


def _links(user: User, examinations: Iterable[Examination]) -> dict[str, Any]:
    troubled = [each for each in examinations if each.outcome != Outcome.PASSED]
    allowed = history.open_to(user, troubled) if troubled else set()
    return {"examinations": [each for each in troubled if each.pk in allowed]}
