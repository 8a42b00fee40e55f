"""The administrators' pages."""

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.folders import approval
from etl.folders.models import ApprovedFolder
from workbench.engine.names import NAME_LENGTH
from workbench.projects import access
from workbench.projects.models import Project
from workbench.projects.pages import Request
from workbench.ui.forms import CodeField, Form
from workbench.ui.htmx import go_to
from workbench.ui.lists import NameColumn, listing
from workbench.ui.words import Words


class ProjectsField(forms.ModelMultipleChoiceField):
    def __init__(self, label: Words) -> None:
        widget = forms.SelectMultiple({"data-picker": True})
        super().__init__(Project.objects.all(), label=label, required=False, widget=widget)

    def label_from_instance(self, project: Project) -> str:
        return f"{project.name} ({project.code})"


class FolderForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(label=_("Code"), help_text=_("Jobs name it by this."))
    path = forms.CharField(
        label=_("Path on the server"),
        max_length=1000,
        help_text=_("Every worker must find it under this path."),
    )
    readers = ProjectsField(_("Projects that may load files from it"))
    writers = ProjectsField(_("Projects that may deliver files to it"))


class FolderTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    path = tables.Column(verbose_name=_("Path"))
    readers = tables.ManyToManyColumn(verbose_name=_("Loaded by"))
    writers = tables.ManyToManyColumn(verbose_name=_("Delivered to by"))


def folder_list(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    folders = ApprovedFolder.objects.prefetch_related("readers", "writers")
    found = listing(request, FolderTable, folders, ("name", "code", "path"))
    return render(request, "folders/approved_list.html", {"listing": found})


def folder_page(request: Request, code: str = "") -> HttpResponse:
    access.require_administrator(request.user)
    stored = get_object_or_404(ApprovedFolder, code=code) if code else None
    form = FolderForm(request.POST or None, initial=forms.model_to_dict(stored) if stored else {})
    form.fields["code"].disabled = stored is not None
    if form.is_valid():
        data = dict(form.cleaned_data)
        readers, writers = data.pop("readers"), data.pop("writers")
        with form.catching():
            folder = ApprovedFolder(pk=stored.pk if stored else None, **data)
            approval.approve(request.user, folder, readers, writers)
            messages.success(request, gettext("The folder {folder} is approved.").format(folder=folder))
            return go_to(request, "approved_folders")
    return render(request, "folders/approved.html", {"form": form, "folder": stored})


def withdraw(request: Request, code: str) -> HttpResponse:
    access.require_administrator(request.user)
    folder = get_object_or_404(ApprovedFolder, code=code)
    if request.method == "POST":
        approval.withdraw(request.user, folder)
        messages.success(request, gettext("The folder {folder} is no longer approved.").format(folder=folder))
        return go_to(request, "approved_folders")
    return render(request, "folders/_withdraw.html", {"folder": folder})


urlpatterns = [
    path("", folder_list, name="approved_folders"),
    path("new-folder/", folder_page, name="approved_folder_new"),
    path("<code>/", folder_page, name="approved_folder"),
    path("<code>/withdraw/", withdraw, name="approved_folder_withdraw"),
]
