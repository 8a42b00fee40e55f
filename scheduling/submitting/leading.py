"""Where a page goes once its change has been handed to the gate."""

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext

from scheduling.publishing import Publication
from scheduling.submitting.models import Proposal
from workbench.projects.pages import Request
from workbench.ui.htmx import go_to


def lead_on(request: Request, outcome: Publication | Proposal, view: str = "") -> HttpResponse:
    """To one of the job's pages, over which the Submitting Log opens if there is something to report."""
    job = outcome.job
    assert job
    url = job.url(view or job.kind.page_view)
    if isinstance(outcome, Proposal):
        return go_to(request, f"{url}?submission={outcome.pk}")
    if outcome.changed:
        job.kind.after_publishing(job, request.user)
    messages.success(
        request,
        (gettext("{name} is published.") if outcome.changed else gettext("{name} is as it was.")).format(
            name=job.name
        ),
    )
    for note in outcome.notes:
        messages.info(request, note)
    return go_to(request, url)
