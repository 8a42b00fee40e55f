from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from scheduling.handing_over import Holdings
from workbench.projects import services
from workbench.projects.models import Project, Role, User
from workbench.ui.forms import Form, Picker


def _several(objects: QuerySet, label: Any) -> forms.Field:
    widget = forms.SelectMultiple({"data-picker": True})
    return forms.ModelMultipleChoiceField(objects, label=label, required=False, widget=widget)


def _groups() -> forms.Field:
    return _several(Group.objects.order_by("name"), _("Groups"))


def _project(**options: Any) -> forms.Field:
    projects = Project.objects.filter(production=None)
    return forms.ModelChoiceField(projects, label=_("Project"), widget=Picker, **options)


class UserForm(Form):
    first_name = forms.CharField(label=_("First name"), max_length=150, required=False)
    last_name = forms.CharField(label=_("Last name"), max_length=150, required=False)
    email = forms.EmailField(
        label=_("Email"),
        max_length=254,
        required=False,
        help_text=_("Alerts and password links go there, and single sign-on finds the account by it."),
    )
    groups = _groups()
    is_superuser = forms.BooleanField(
        label=_("Site administrator"), required=False, help_text=_("May do and read everything on the site.")
    )


class GroupForm(Form):
    name = forms.CharField(label=_("Name"), max_length=150)
    people = _several(User.objects.filter(is_service=False).order_by("username"), _("People"))


class RoleForm(Form):
    project = _project(empty_label="")
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.DEVELOPER)


class InvitationForm(Form):
    email = forms.EmailField(label=_("Email"), max_length=254)
    project = _project(required=False, empty_label=_("None yet"))
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.DEVELOPER)
    groups = _groups()


class SuccessorsForm(Form):
    """One picker for each project."""

    def __init__(self, data: Any, user: User, holdings: list[Holdings]) -> None:
        super().__init__(data)
        for each in holdings:
            self.fields[each.project.code] = forms.ModelChoiceField(
                services.possible_owners(each.project).exclude(pk=user.pk),
                label=_("New owner in %(project)s") % {"project": each.project},
                required=False,
                empty_label=_("Decide later"),
                widget=Picker,
            )
