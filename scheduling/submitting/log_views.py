"""The Submitting Log. Each step is a request of its own, which the answer to the one before it starts."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from scheduling.submitting.models import COMMENT_LENGTH, Proposal
from scheduling.submitting.sections import change_type, sections
from scheduling.views.jobs import open_job
from workbench.engine.errors import UserError
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.forms import Form


class CommentForm(Form):
    comment = forms.CharField(
        label=_("Submission comments"),
        max_length=COMMENT_LENGTH,
        required=False,
        help_text=format_lazy(
            _("Up to {comment_length} characters. It is kept with the revision, and shown to reviewers."),
            comment_length=COMMENT_LENGTH,
        ),
    )


@require_POST
@project_page(None)
def submit_draft(request: Request, project: Project, code: str) -> HttpResponse:
    job = open_job(request, project, code, Action.WRITE)
    try:
        return lead_on(
            request, gate.submit(request.user, project, job.latest.definition, job.stamp, ask=True)
        )
    except UserError as error:
        messages.error(request, str(error))
        return redirect(job)


def _own(request: Request) -> QuerySet[Proposal]:
    return request.project.proposals.filter(author=request.user).exclude(way=Proposal.Way.FILE)


@project_page(None)
def log(request: Request, project: Project, proposal_id: int) -> HttpResponse:
    proposal = get_object_or_404(_own(request), pk=proposal_id, state=Proposal.State.CHECKING)
    form = CommentForm(request.POST or None, initial={"comment": proposal.comment})
    outlook = gate.outlook(proposal)
    context: dict[str, Any] = {"proposal": proposal, "job": proposal.job, "form": form, "outlook": outlook}
    if form.is_valid() and not outlook.stops:
        _own(request).filter(pk=proposal.pk).update(comment=form.cleaned_data["comment"])
        return render(request, "submitting/_checks.html", context | _from(0))
    context["sections"] = sections(proposal.base, proposal.data)
    context["change_type"] = change_type(proposal.base, proposal.data)
    return render(request, "submitting/_content.html", context)


def _from(step: int) -> dict[str, Any]:
    return {"next": step, "rest": gate.STEPS[step:], "is_last": step == len(gate.STEPS) - 1}


@require_POST
@project_page(None)
def step(request: Request, project: Project, proposal_id: int, step: int) -> HttpResponse:
    proposal = get_object_or_404(_own(request), pk=proposal_id)
    if step >= len(gate.STEPS):
        raise Http404
    taken = gate.take_step(proposal, gate.STEPS[step])
    if (done := taken.publication) and done.changed:
        done.job.kind.after_publishing(done.job, request.user)
    context = {"proposal": proposal, "job": proposal.job, "step": taken, "stops": taken.report.verdict.stops}
    return render(request, "submitting/_step.html", context | _from(step + 1))
