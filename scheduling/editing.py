"""The editor of a kind that is one form. Every button posts the whole form with an action."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpResponse, QueryDict
from django.utils.translation import gettext

from scheduling import jobs, registry, saving, unsaved
from scheduling.definitions import OPERATIONS_KEYS
from scheduling.forms import JobForm
from scheduling.models import Job
from workbench.engine.errors import UserError, findings_of
from workbench.projects import access
from workbench.projects.models import Project, Role, User
from workbench.projects.pages import Request, project_page
from workbench.ui.forms import Form
from workbench.ui.htmx import page_or_part


class KindForm(Form):
    """What one kind has of its own. `values` are the form's, as posted or as `values_of` gives them."""

    kind_name: ClassVar[str]
    template: ClassVar[str]

    def __init__(
        self, user: User, project: Project, job: Job | None, values: dict[str, Any], validate: bool
    ) -> None:
        super().__init__(values if validate else None, initial=values)
        self.user, self.project, self.job, self.values = user, project, job, values

    @classmethod
    def values_of(cls, project: Project, job: Job | None) -> dict[str, Any]:
        raise NotImplementedError

    def preselect(self) -> None:
        """After another source was chosen."""

    def suit_place(self) -> None:
        """After another destination was chosen."""

    def inputs(self) -> list[str]:
        return []

    def stated(self) -> dict[str, Any]:
        """Its keys of the definition, once it is valid."""
        raise NotImplementedError

    def preview(self, definition: Any) -> dict[str, Any]:
        """`rows` for the grid, and `notes`."""
        raise NotImplementedError


class Editor:
    def __init__(
        self, request: Request, job: Job | None, form: type[KindForm], values: dict[str, Any], action: str
    ) -> None:
        self.request, self.job, self.kind = request, job, registry.kind(form.kind_name)
        user, project, saves = request.user, request.project, action in ("save", "publish")
        self.basics = JobForm(values if saves else None, project, job, values, self.kind.label.title())
        self.form = form(user, project, job, values, saves or action == "preview")
        self.basics.draw_for(user, self.kind.name, self.form.inputs(), dated=False)
        self.conflict: jobs.Conflict | None = None

    @property
    def status(self) -> str:
        """Stands by the buttons, from where the top of the form cannot be seen."""
        both = (self.basics, self.form)
        if any(name != NON_FIELD_ERRORS for form in both for name in form.errors):
            return gettext("Mend what is marked.")
        return " ".join(str(problem) for form in both for problem in form.non_field_errors())

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except jobs.Conflict as conflict:
            self.conflict = conflict
        except UserError as error:
            for finding in findings_of(error):
                is_basic = finding.place and finding.place[0] in (*self.basics.fields, *OPERATIONS_KEYS)
                (self.basics if is_basic and self.basics.is_bound else self.form).show(finding)

    def _definition(self, header: dict[str, Any]) -> Any:
        return self.kind.definition.parse({"kind": self.kind.name, **header, **self.form.stated()})

    def preview(self) -> HttpResponse:
        if self.form.is_valid():
            with self.catching():
                code = self.job.code if self.job else "preview"
                return self.show(preview=self.form.preview(self._definition({"code": code})))
        return self.show()

    def save(self, publish: bool) -> HttpResponse:
        if not all([self.basics.is_valid(), self.form.is_valid()]):
            return self.show()
        with self.catching():
            definition = self._definition(self.basics.header())
            return saving.save(self.request, definition, self.basics.opened_at(), publish)
        return self.show(lines=self.conflict.changes(definition) if self.conflict else [])

    def show(self, **extra: Any) -> HttpResponse:
        context = {"job": self.job, "editor": self, "form": self.form, "basics": self.basics, **extra}
        return page_or_part(self.request, "scheduling/edit.html", "scheduling/_editor.html", context)


@project_page(None)
def edit(request: Request, project: Project, form: type[KindForm], code: str = "") -> HttpResponse:
    job = None
    if code:
        of_kind = Job.objects.filter(kind_name=form.kind_name)
        job = access.find(of_kind, request.user, project.code, code, access.Action.WRITE)
    # The pickers and the preview use the project's grants.
    access.require_role(request.user, project, Role.DEVELOPER)
    if request.method != "POST":
        kept = unsaved.recall(request)
        values = (
            _values(form, kept)
            if kept
            else JobForm.values_of(job, request.user) | form.values_of(project, job)
        )
        return Editor(request, job, form, values, "").show(restored=bool(kept))
    values, action = _values(form, request.POST), request.POST.get("action", "")
    if action == "discard":
        return saving.discard(request)
    unsaved.keep(request, job)
    if not action:
        return HttpResponse(status=204)
    if action == "overwrite":
        values["stamp"], action = values.get("their_stamp"), "save"
    editor = Editor(request, job, form, values, action)
    if action in ("save", "publish"):
        return editor.save(publish=action == "publish")
    if action == "source":
        editor.form.preselect()
    if action in ("source", "place"):
        editor.form.suit_place()
    return editor.preview() if action == "preview" else editor.show()


def _values(form: type[KindForm], posted: QueryDict) -> dict[str, Any]:
    lists = [name for name, field in form.base_fields.items() if isinstance(field, forms.MultipleChoiceField)]
    return {**posted.dict(), **{name: posted.getlist(name) for name in lists}}
