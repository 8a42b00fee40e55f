"""Keeps examinations for a while, and says who may see what they found."""

from collections.abc import Sequence

from django.db import transaction

from workbench.catalog import reading
from workbench.catalog.checks.models import Examination, Outcome, Result, Rule
from workbench.catalog.models import Dataset
from workbench.projects.models import User

KEPT, KEPT_WITH_ROWS = 200, 5
_WORST_FIRST = (Outcome.BLOCKED, Outcome.FAILED, Outcome.WARNED)


@transaction.atomic
def record(examination: Examination, results: Sequence[Result]) -> None:
    outcomes = {result.outcome for result in results}
    examination.outcome = next((each for each in _WORST_FIRST if each in outcomes), Outcome.PASSED)
    examination.save()
    rules = set(Rule.objects.filter(dataset=examination.dataset).values_list("pk", flat=True))
    for result in results:
        result.examination = examination
        if result.rule_id not in rules:  # It was deleted while it was tested.
            result.rule = None
    Result.objects.bulk_create(results)
    # Checks on request are counted apart, so that they push out no write's.
    alike = examination.dataset.examinations.filter(is_write=examination.is_write)
    with_rows = alike.filter(results__rows__isnull=False).distinct().values_list("pk", flat=True)
    Result.objects.filter(examination__in=list(with_rows[KEPT_WITH_ROWS:])).update(rows=None)
    alike.filter(pk__in=list(alike.values_list("pk", flat=True)[KEPT:])).delete()


def open_to(user: User, examinations: Sequence[Examination]) -> set[int]:
    """The ids of those whose rows and counts they may see: blocked rows have inherited no restriction."""
    needs = {each.pk: {each.dataset_id, *each.sources} for each in examinations}
    named = {id for ids in needs.values() for id in ids}
    readable = set(reading.readable(user).filter(pk__in=named).values_list("pk", flat=True))
    return {id for id, needed in needs.items() if needed <= readable or user.is_superuser}


def last_trouble(dataset: Dataset) -> Examination | None:
    """The last write's, if it warned or was blocked."""
    last = dataset.examinations.filter(is_write=True).first()
    if last is None or last.outcome == Outcome.PASSED:
        return None
    return None if dataset.versions.filter(created_at__gt=last.created_at).exists() else last
