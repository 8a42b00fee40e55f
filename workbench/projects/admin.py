from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.db.models import QuerySet
from django.http import HttpRequest

from workbench.projects import access, services
from workbench.projects.forms import ProjectForm
from workbench.projects.models import Membership, Project, Role, User
from workbench.projects.pages import Request


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        # A service account must never get a password.
        return super().get_queryset(request).filter(is_service=False)


class MembershipInline(admin.TabularInline):
    """Members are changed in the project's own settings, which keep its rules and its audit trail."""

    model = Membership
    readonly_fields = ["user", "role"]
    can_delete = False
    max_num = 0


class ProjectAdminForm(forms.ModelForm):
    timezone = forms.ChoiceField(label="Time zone", choices=lambda: [(z, z) for z in services.timezones()])

    def clean_code(self) -> str:
        return ProjectForm.base_fields["code"].clean(self.cleaned_data["code"])


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin):
    form = ProjectAdminForm
    fields = ["name", "code", "timezone", "description"]
    list_display = ["name", "code", "timezone", "created_at"]
    search_fields = ["name", "code"]

    def get_queryset(self, request: Request) -> QuerySet[Project]:  # type: ignore[override]
        return access.projects_of(request.user, Role.ADMIN)

    def get_inlines(self, request: HttpRequest, obj: Project | None) -> list[Any]:
        return [MembershipInline] if obj else []

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        return ["code"] if obj else []

    def get_form(
        self, request: HttpRequest, obj: Project | None = None, change: bool = False, **kw: Any
    ) -> Any:
        form = super().get_form(request, obj, change, **kw)
        form.base_fields["timezone"].disabled = bool(obj and obj.timezone_fixed)
        return form

    def has_delete_permission(self, request: HttpRequest, obj: Project | None = None) -> bool:
        return False

    def save_model(self, request: Request, obj: Project, form: forms.ModelForm, change: bool) -> None:  # type: ignore[override]
        if change:
            services.change_project(request.user, obj, **form.cleaned_data)
        else:
            obj.pk = services.create_project(request.user, **form.cleaned_data).pk
