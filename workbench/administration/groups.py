from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import Group
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.administration.forms import GroupForm, RoleForm
from workbench.administration.lists import Listed, each_of, link, page
from workbench.projects import groups
from workbench.projects.models import GroupRole, Role, User
from workbench.projects.pages import Request


def group_page(request: Request, pk: int | None = None) -> HttpResponse:
    group = get_object_or_404(Group, pk=pk) if pk is not None else Group()
    initial = {"name": group.name, "people": User.objects.filter(groups=pk) if pk else ()}
    form = GroupForm(request.POST if "name" in request.POST else None, initial=initial)
    role_form = RoleForm(request.POST if pk and "role" in request.POST else None)
    roles = (
        GroupRole.objects.filter(group_id=pk or 0, project__binned=False)
        .select_related("project")
        .order_by("project__name")
    )
    if form.is_valid():
        with form.catching():
            groups.save(request.user, group, **form.cleaned_data)
            messages.success(request, gettext("The group is saved."))
            return redirect("admin:group", group.pk)
    if role_form.is_valid():
        with role_form.catching():
            role = None if "remove" in request.POST else Role(role_form.cleaned_data["role"])
            groups.set_role(request.user, group, role_form.cleaned_data["project"], role)
            return redirect(request.path)
    return page(request, "group", name=initial["name"], form=form, role_form=role_form, roles=roles)


class Groups(Listed):
    slug = "groups"
    about = _("A group gives all its people a role in one or more projects.")
    new = (_("New group"), "admin:group_new")
    list_display = ["group", "size", "projects"]
    search_fields = ["name"]
    ordering = ["name"]
    actions = ["remove"]
    question = _("Delete these groups? Their people lose the roles that they give.")
    pages = (("new/", group_page, "group_new"), ("<int:pk>/", group_page, "group"))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return super().get_queryset(request).annotate(people=Count("user")).prefetch_related("roles__project")

    @admin.display(description=_("Name"), ordering="name")
    def group(self, group: Group) -> str:
        return link(group.name, reverse("admin:group", args=[group.pk]))

    @admin.display(description=_("People"), ordering="people")
    def size(self, group: Any) -> int:
        return group.people

    @admin.display(description=_("Projects"))
    def projects(self, group: Any) -> str:
        live = (each for each in group.roles.all() if not each.project.binned)
        return ", ".join(f"{each.project} ({each.get_role_display()})" for each in live)

    @admin.action(description=_("Delete"))
    def remove(self, request: Request, selected: QuerySet[Group]) -> None:
        def delete(group: Group) -> str:
            groups.delete(request.user, group)
            return gettext("The group %(name)s is deleted.") % {"name": group.name}

        each_of(request, selected, delete)
