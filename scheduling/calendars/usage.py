"""Which jobs name a calendar."""

from dataclasses import dataclass

from django.db.models import QuerySet

from scheduling.models import Job

# What stands beside `calendar` in a schedule's condition and in a window, but not in a user's own names.
_COMPANIONS = ("when", "workdays", "labelled")


@dataclass(frozen=True)
class Usage:
    published: list[Job]
    drafts: list[Job]
    """Those that name it only in their draft."""


def jobs_using(code: str) -> Usage:
    jobs = Job.objects.select_related("project").order_by("project__code", "code")
    published = _naming(jobs, "published", code)
    return Usage(published, [job for job in _naming(jobs, "draft", code) if job not in published])


def _naming(jobs: QuerySet[Job], saved: str, code: str) -> list[Job]:
    candidates = jobs.filter(**{f"{saved}__data__icontains": code}).select_related(saved)
    return [job for job in candidates if _names(getattr(job, saved).data, code)]


def _names(data: object, code: str) -> bool:
    if isinstance(data, dict):
        here = data.get("calendar") == code and any(key in data for key in _COMPANIONS)
        return here or _names(list(data.values()), code)
    return isinstance(data, list) and any(_names(part, code) for part in data)
