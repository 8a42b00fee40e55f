from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.environments import releases, twins
from scheduling.submitting.models import COMMENT_LENGTH
from workbench.catalog import copying
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.forms import Form
from workbench.ui.htmx import go_to


class ReleaseForm(Form):
    comment = forms.CharField(max_length=COMMENT_LENGTH, required=False, label=_("Release comment"))


def _ids(request: Request, key: str) -> set[int]:
    return {int(each) for each in request.POST.getlist(key) if each.isdecimal() and len(each) < 19}


@project_page(Role.VISITOR)
def release_page(request: Request, project: Project) -> HttpResponse:
    if not project.twin:
        return render(request, "environments/basic.html")
    form, production = ReleaseForm(request.POST or None), project.home
    revisions, lookups = _ids(request, "revision"), _ids(request, "lookup")
    context: dict[str, Any] = {"form": form, "revisions": revisions, "lookup_ids": lookups}
    context["rules_of"] = rules_of = _ids(request, "rules")
    if form.is_valid():
        access.require_role(request.user, project, Role.DEVELOPER)
        with form.catching():
            check_only, comment = "check" in request.POST, form.cleaned_data["comment"]
            outcomes = releases.release(
                request.user, production, revisions, lookups, comment, check_only, rules_of
            )
            if not check_only:
                names = ", ".join(each.reference for each in outcomes)
                messages.success(
                    request, gettext("Published to production, in this order: {names}.").format(names=names)
                )
                for note in (note for each in outcomes for note in each.notes):
                    messages.info(request, note)
                return redirect(request.path)
            context["outcomes"] = outcomes
    changes = releases.pending(production)
    context |= {
        "changes": changes,
        "rule_changes": releases.pending_rules(production, changes),
        "lookups": releases.pending_lookups(production),
        "deleted": releases.deleted(production),
        "uncopied": copying.uncopied(production.development).count(),
    }
    return render(request, "environments/releases.html", context)


@project_page(Role.ADMIN)
def add_development(request: Request, project: Project) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            notes = twins.add_development(request.user, project, with_rows="rows" in request.POST)
        except UserError as refusal:
            error = str(refusal)
        else:
            messages.success(
                request, gettext("This is the development environment. Jobs are edited here from now on.")
            )
            for note in notes:
                messages.warning(request, note)
            return go_to(request, project.development)
    return render(request, "environments/_add.html", {"error": error})


class CopyForm(Form):
    table = forms.MultipleChoiceField(label=_("Tables"), widget=forms.SelectMultiple({"data-picker": True}))
    rows = forms.BooleanField(
        label=_("Copy their rows too"),
        required=False,
        help_text=_("They replace the rows in development. Restricted tables come without their rows."),
    )


@project_page(Role.DEVELOPER)
def copy_tables(request: Request, project: Project) -> HttpResponse:
    if not project.twin:
        return render(request, "environments/_add.html")
    tables = project.home.datasets.filter(derived=False).order_by("code")
    lacking = copying.uncopied(project.home.development).values_list("code", flat=True)
    initial = {"table": request.GET.getlist("table") or list(lacking), "rows": True}
    form = CopyForm(request.POST or None, initial=initial)
    form.offer("table", [(each.code, each.code) for each in tables])
    if form.is_valid():
        with form.catching():
            chosen = tables.filter(code__in=form.cleaned_data["table"])
            copies = [copying.copy_table(request.user, each, form.cleaned_data["rows"]) for each in chosen]
            return render(request, "environments/_copied.html", {"copies": copies})
    return render(request, "environments/_copy.html", {"form": form})
