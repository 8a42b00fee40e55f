from typing import Any

import django_tables2 as tables
from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from workbench.engine.errors import UserError
from workbench.projects import access, inbox, services
from workbench.projects.forms import MemberForm, NewProjectForm, ProjectForm
from workbench.projects.models import AuditEntry, Message, Project, Role, SiteSettings, User
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import NameColumn, TimeColumn, listing
from workbench.ui.words import term


class ProjectTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    mode = tables.Column(verbose_name=_("Mode"), accessor="is_released_to", orderable=False)
    timezone = tables.Column(_("Time zone"))
    description = tables.Column(verbose_name=_("Description"), orderable=False)

    def render_mode(self, value: bool) -> str:
        return gettext("Dev-Prod") if value else gettext("Basic")


def project_list(request: Request) -> HttpResponse:
    theirs = access.projects_of(request.user).filter(production=None).select_related("development")
    projects = listing(request, ProjectTable, theirs, search=["name", "code"])
    return render(request, "projects/list.html", {"listing": projects})


def project_new(request: Request) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        with form.catching(), transaction.atomic():
            mode = form.cleaned_data.pop("mode")
            project = services.create_project(request.user, **form.cleaned_data)
            return redirect(services.create_twin(request.user, project) if mode == "dev_prod" else project)
    return render(request, "projects/new.html", {"form": form})


@project_page(Role.ADMIN)
def project_settings(request: Request, project: Project) -> HttpResponse:
    form = ProjectForm(request.POST or None, initial=vars(project))
    form.fields["code"].disabled = True
    if form.is_valid():
        with form.catching():
            services.change_project(request.user, project, **form.cleaned_data)
            messages.success(request, gettext("The project's settings are saved."))
            return redirect(request.path)
    return render(request, "projects/settings.html", {"form": form})


def advanced_settings(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    if request.method == "POST":
        services.set_preview_as_owner(request.user, "preview_as_owner" in request.POST)
        messages.success(request, gettext("The settings are saved."))
        return redirect(request.path)
    return render(request, "projects/advanced.html", {"site": SiteSettings.current()})


class MemberTable(tables.Table):
    user = tables.Column(_("Person"), order_by="user__username")
    username = tables.Column(verbose_name=_("Username"), accessor="user__username")
    role = tables.TemplateColumn(
        verbose_name=_("Role"), template_name="projects/_role.html", extra_context={"roles": Role}
    )


@project_page(Role.VISITOR)
def members(request: Request, project: Project) -> HttpResponse:
    form = MemberForm(request.POST or None, project=project)
    if form.is_valid():
        services.set_role(request.user, project, form.cleaned_data["user"], Role(form.cleaned_data["role"]))
        return redirect(request.path)
    memberships = project.memberships.select_related("user").order_by("user__username")
    search = ["user__username", "user__first_name", "user__last_name"]
    context: dict[str, Any] = {"form": form, "listing": listing(request, MemberTable, memberships, search)}
    return render(request, "projects/members.html", context)


@require_POST
@project_page(Role.ADMIN)
def member_role(request: Request, project: Project, user_id: int) -> HttpResponse:
    member = get_object_or_404(User, pk=user_id, memberships__project=project)
    role = request.POST.get("role", "")
    try:
        if "remove" in request.POST:
            services.set_role(request.user, project, member, None)
            messages.success(
                request,
                gettext("{member} is no longer a member. Grants made to them by name remain.").format(
                    member=member
                ),
            )
        elif role in Role.values:
            services.set_role(request.user, project, member, Role(role))
            messages.success(
                request, gettext("{member} now has the role {role}.").format(member=member, role=term(role))
            )
    except UserError as error:
        messages.error(request, str(error))
    still_member = access.role_in(request.user, project)
    return redirect("members", project.code) if still_member else redirect("projects")


class AuditTable(tables.Table):
    at = TimeColumn(verbose_name=_("When"))
    actor = tables.Column(_("Who"))
    action = tables.Column(_("What"))


@project_page(Role.ADMIN)
def audit_trail(request: Request, project: Project) -> HttpResponse:
    shown = Q(project=project) | Q(project=None) if request.user.is_superuser else Q(project=project)
    entries = AuditEntry.objects.filter(shown).select_related("actor").order_by("-pk")
    found = listing(request, AuditTable, entries, search=["action", "actor__username"])
    return render(request, "projects/audit.html", {"listing": found})


class MessageTable(tables.Table):
    text = tables.TemplateColumn(verbose_name=_("Message"), template_name="projects/_message.html")
    at = TimeColumn(verbose_name=_("When"))


def inbox_page(request: Request) -> HttpResponse:
    if request.method == "POST":
        inbox.unread(request.user).update(read=True)
        return redirect("inbox")
    found = listing(
        request, MessageTable, Message.objects.filter(user=request.user).order_by("-pk"), ["text"]
    )
    return render(request, "projects/inbox.html", {"listing": found})


def open_message(request: Request, message_id: int) -> HttpResponse:
    message = get_object_or_404(Message, pk=message_id, user=request.user)
    inbox.unread(request.user).filter(url=message.url).update(read=True)
    return redirect(message.url)
