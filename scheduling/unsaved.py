"""Leaving an editor loses no work."""

from django.http import QueryDict

from scheduling.models import Job, UnsavedForm
from workbench.projects.pages import Request


def keep(request: Request, job: Job | None) -> None:
    values = request.POST.copy()
    for key in ("csrfmiddlewaretoken", "action"):
        values.pop(key, None)
    kept = {"project": request.project, "job": job, "values": values.urlencode()}
    UnsavedForm.objects.update_or_create(user=request.user, path=request.path, defaults=kept)


def recall(request: Request) -> QueryDict | None:
    kept = UnsavedForm.objects.filter(user=request.user, path=request.path).first()
    return QueryDict(kept.values) if kept else None


def forget(request: Request) -> None:
    UnsavedForm.objects.filter(user=request.user, path=request.path).delete()
