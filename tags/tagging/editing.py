"""The view behind each method's page. Every button posts the whole form with an action."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from scheduling import jobs, saving, unsaved
from scheduling.drawn.views import draws_canvas
from scheduling.forms import JobForm
from scheduling.models import Job
from scheduling.submitting.models import Proposal
from tags.entities.amending import give_population
from tags.models import Tag
from tags.tagging import computing
from tags.tagging.editors import FORMS
from tags.tagging.editors.base import MethodForm, Values
from tags.tagging.editors.imported import ListForm
from tags.tagging.editors.rfm import RfmForm
from tags.tagging.kind import TagKind
from workbench.engine.errors import UserError
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.htmx import go_to, page_or_part


@project_page(Role.DEVELOPER)
def choose_method(request: Request, project: Project) -> HttpResponse:
    methods = [
        {key: getattr(form, key) for key in ("method", "title", "about", "icon")} for form in FORMS.values()
    ]
    return render(request, "tagging/new.html", {"methods": methods})


@draws_canvas
@project_page(None)
def edit(request: Request, project: Project, code: str | None = None, method: str = "") -> HttpResponse:
    if job := saving.job_to_edit(request, Tag, code):
        method = job.latest.definition.method
    if method not in FORMS:
        raise Http404
    page = _Page(request, job, FORMS[method])
    if request.method != "POST":
        return page.open()
    values, action = request.POST.dict(), request.POST.get("action", "")
    if action == "preview":
        return page.preview(values)
    if action == "discard":
        return saving.discard(request)
    unsaved.keep(request, job)
    match action:
        case "":
            return HttpResponse(status=204)
        case "save" | "publish":
            return page.save(values, publish=action == "publish")
        case "overwrite":
            return page.save(values | {"stamp": values.get("their_stamp")}, publish=False)
        case "population":
            return page.give_population(values)
        case "upload":
            return page.upload(values)
    return page.show(page.form(page.form(values).after(action)))


class _Page:
    def __init__(self, request: Request, job: Job | None, method: type[MethodForm]) -> None:
        self.request, self.job, self.method = request, job, method

    def form(self, values: Values, validate: bool = False) -> MethodForm:
        return self.method(self.request.user, self.request.project, self.job, values, validate)

    def basics(self, values: Values, validate: bool = False) -> JobForm:
        form = JobForm(
            values if validate else None, self.request.project, self.job, values, noun=gettext("Tag")
        )
        form.offer(
            "update",
            [("manual", gettext("When its data is ready")), ("periodic", gettext("Periodic Update"))],
        )
        if self.method.method == "rfm":
            form.offer(
                "update", [("manual", gettext("Manual Update")), ("periodic", gettext("Periodic Update"))]
            )
            form.fields["name"].label, form.fields["code"].label = gettext("Name"), gettext("Code")
        form.fields["update"].label = gettext("Update Method")
        return form

    def open(self) -> HttpResponse:
        if kept := unsaved.recall(self.request):
            return self.show(self.form(kept.dict()), restored=True)
        user, project = self.request.user, self.request.project
        values = JobForm.values_of(self.job, user) | self.method.values_of(user, project, self.job)
        return self.show(self.form(values))

    def preview(self, values: Values) -> HttpResponse:
        form, preview = self.form(values, validate=True), None
        if form.definition():
            with form.catching():
                try:
                    day = forms.DateField(required=False).clean(values.get("preview_date"))
                except forms.ValidationError:
                    raise UserError(
                        gettext("Enter the preview's date like 2024-03-10, or clear it.")
                    ) from None
                preview = form.preview(day, preview_budget(self.request))
        told = {"marks": form.marks, "shares": [vars(share) for share in preview.shares] if preview else []}
        return render(self.request, "tagging/_preview.html", {"form": form, "preview": preview, "told": told})

    def save(self, values: Values, publish: bool) -> HttpResponse:
        form, basics = self.form(values, validate=True), self.basics(values, True)
        basics.check_code()
        form.basics = basics
        if not basics.is_valid() or (definition := form.definition(basics.header())) is None:
            return self.show(form, basics)
        try:
            with form.catching():
                if isinstance(form, RfmForm):
                    return self._publish_rfm(form)
                if publish:
                    form.check_names()
                return saving.save(self.request, definition, basics.opened_at(), publish)
        except jobs.Conflict as conflict:
            return self.show(form, basics, conflict=conflict, lines=conflict.changes(definition))
        return self.show(form, basics)

    def _publish_rfm(self, form: RfmForm) -> HttpResponse:
        """It is several jobs, so it has no draft."""
        segment = form.publish()
        computing.catch_up(self.request.user, segment)
        said = gettext("{name} is published, with its dataset and its scores.")
        messages.success(self.request, said.format(name=segment.name))
        unsaved.forget(self.request)
        return go_to(self.request, segment)

    def give_population(self, values: Values) -> HttpResponse:
        request, form = self.request, self.form(values, validate=True)
        if form.definition():
            with form.catching():
                type_code, offered = form.population_offer
                if offered is None:
                    raise UserError(
                        gettext("Choose the population on the page of the entity type {type_code}.").format(
                            type_code=type_code
                        )
                    )
                outcome = give_population(request.user, request.project, type_code, offered)
                if isinstance(outcome, Proposal):
                    return go_to(request, f"{request.path}?submission={outcome.pk}")
        return self.show(form)

    def upload(self, values: Values) -> HttpResponse:
        form = self.form(values)
        if isinstance(form, ListForm) and (files := self.request.FILES.getlist("file")):
            try:
                form = self.form(form.after_upload(files[0]))
            except UserError as error:
                return self.show(form, upload_error=error)
        return self.show(form)

    def show(self, form: MethodForm, basics: JobForm | None = None, **extra: Any) -> HttpResponse:
        basics = basics or self.basics(form.initial)
        is_dated = bool(form.initial.get("date_field"))
        basics.draw_for(self.request.user, TagKind.name, form.inputs, is_dated)
        context = {"job": self.job, "form": form, "basics": basics, **extra}
        return page_or_part(self.request, "tagging/edit.html", "tagging/_editor.html", context)
