from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from scheduling.submitting import gate, reviews
from scheduling.submitting.leading import lead_on
from scheduling.submitting.models import Proposal
from scheduling.submitting.sections import change_type, sections
from workbench.engine.errors import UserError
from workbench.engine.names import DESCRIPTION_LENGTH
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.projects.services import both, possible_owners
from workbench.ui.forms import Form, TextArea
from workbench.ui.lists import TimeColumn, listing


class ReviewTable(tables.Table):
    code = tables.Column(_("Object"), linkify=True)
    state = tables.TemplateColumn(verbose_name=_("State"), template_name="submitting/_state.html")
    author = tables.Column(_("Submitted by"), order_by="author__username")
    comment = tables.Column(verbose_name=pgettext_lazy("remark", "Comment"))
    created_at = TimeColumn(verbose_name=_("When"))


@project_page(Role.VISITOR)
def review_list(request: Request, project: Project) -> HttpResponse:
    found = Proposal.objects.filter(project__in=both(project)).exclude(state=Proposal.State.CHECKING)
    found = found.select_related("project", "author").order_by("-pk")
    context = {"listing": listing(request, ReviewTable, found, ["code", "comment", "author__username"])}
    return render(request, "submitting/reviews.html", context)


class DecisionForm(Form):
    comment = forms.CharField(
        label=pgettext_lazy("remark", "Comment"),
        max_length=DESCRIPTION_LENGTH,
        required=False,
        widget=TextArea,
    )


@project_page(None)
def review(request: Request, project: Project, review_id: int) -> HttpResponse:
    found = get_object_or_404(reviews.visible_to(request.user, project), pk=review_id)
    tasks = [(task, reviews.reviewers_of(task)) for task in found.approvals.all()]
    theirs = [task for task, reviewers in tasks if task.approved is None and request.user in reviewers]
    form = DecisionForm(request.POST or None)
    if form.is_valid():
        with form.catching():
            approved = "approve" in request.POST
            reviews.decide(request.user, found, approved, form.cleaned_data["comment"])
            messages.success(
                request,
                gettext("You have approved this change.")
                if approved
                else gettext("You have rejected this change."),
            )
            return redirect(found)
    job = found.job
    context: dict[str, Any] = {
        "review": found,
        "job": job if job and access.can(request.user, access.Action.VIEW, job) else None,
        "may_submit": job and access.can(request.user, access.Action.WRITE, job),
        "tasks": tasks,
        "objections": reviews.objections(request.user, found),
        "may_decide": theirs and found.state == Proposal.State.IN_REVIEW,
        "form": form,
        "sections": sections(found.base, found.data),
        "change_type": change_type(found.base, found.data),
    }
    return render(request, "submitting/review.html", context)


@require_POST
@project_page(None)
def resume(request: Request, project: Project, review_id: int) -> HttpResponse:
    found = get_object_or_404(reviews.visible_to(request.user, project), pk=review_id)
    try:
        return lead_on(request, gate.resume(request.user, found))
    except access.Forbidden:
        raise
    except UserError as error:
        messages.error(request, str(error))
        return redirect(found)


class SettingsForm(Form):
    needs_review = forms.BooleanField(
        label=_("Every submission needs a code review"),
        required=False,
        help_text=_("Even with this off, a job needs one if it uses a global parameter that asks for it."),
    )
    reviewers = forms.ModelMultipleChoiceField(
        access.people(),
        label=_("Reviewers"),
        required=False,
        widget=forms.SelectMultiple({"data-picker": True}),
        help_text=_(
            "One of them must approve. With none named, any developer may. Nobody approves their own."
        ),
    )


@project_page(Role.ADMIN)
def review_settings(request: Request, project: Project) -> HttpResponse:
    initial = {"needs_review": project.home.needs_review, "reviewers": project.home.reviewers.all()}
    form = SettingsForm(request.POST if request.method == "POST" else None, initial=initial)
    form.offer_objects("reviewers", possible_owners(project))
    if form.is_valid():
        reviews.configure(request.user, project, **form.cleaned_data)
        messages.success(request, gettext("The code review settings are saved."))
        return redirect(request.path)
    return render(request, "submitting/settings.html", {"form": form})
