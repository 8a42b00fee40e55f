from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from scheduling.standards.levels import all_standards, set_levels
from scheduling.standards.standard import Level
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.forms import Form


class LevelsForm(Form):
    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        for each in all_standards():
            self.fields[each.code] = forms.TypedChoiceField(
                label=each.title, choices=Level.choices, coerce=Level, initial=each.level_in(project)
            )


@project_page(Role.VISITOR)
def standards(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        access.require_role(request.user, project.home, Role.ADMIN)
    form = LevelsForm(request.POST or None, project)
    if form.is_valid():
        set_levels(request.user, project, form.cleaned_data)
        messages.success(request, gettext("The levels are saved. They apply from the next submission."))
        return redirect(request.path)
    lines = [(each, form[each.code]) for each in all_standards()]
    return render(request, "standards/levels.html", {"lines": lines})
