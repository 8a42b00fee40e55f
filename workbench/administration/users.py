from typing import Any

from axes.models import AccessAttempt
from axes.utils import reset as end_lockout
from django.conf import settings
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from scheduling import handing_over
from scheduling.models import Job
from workbench.administration import leaving
from workbench.administration.filters import Standing
from workbench.administration.forms import SuccessorsForm, UserForm
from workbench.administration.lists import Listed, link_to_user, page, pill
from workbench.engine.errors import UserError
from workbench.projects import accounts, audit, groups
from workbench.projects.models import User
from workbench.projects.pages import Request
from workbench.signin import identities, mailing, resets


def _open(pk: int) -> User:
    # A service account must never get a password.
    return get_object_or_404(User, pk=pk, is_service=False)


def user_page(request: Request, pk: int) -> HttpResponse:
    person = _open(pk)
    form = UserForm(request.POST or None, initial=vars(person) | {"groups": person.groups.all()})
    form.fields["is_superuser"].disabled = person == request.user
    if form.is_valid():
        with form.catching(), transaction.atomic():
            groups.set_groups(request.user, person, form.cleaned_data.pop("groups"))
            accounts.change(request.user, person, **form.cleaned_data)
            messages.success(request, gettext("The account is saved."))
            return redirect(request.path)
    failures = AccessAttempt.objects.filter(
        username=person.username,
        failures_since_start__gte=settings.AXES_FAILURE_LIMIT,
        attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME,
    )
    return page(
        request,
        "user",
        person=person,
        form=form,
        memberships=person.memberships.filter(project__production=None, project__binned=False).select_related(
            "project"
        ),
        has_holdings=not person.is_active and handing_over.holdings_of(person),
        is_locked=failures.exists(),
    )


@require_POST
def password_link(request: Request, pk: int) -> HttpResponse:
    person = _open(pk)
    try:
        path = resets.make_link(request.user, person)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("admin:user", pk)
    return page(request, "password_link", person=person, link=mailing.link_to(path))


@require_POST
def restore_access(request: Request, pk: int) -> HttpResponse:
    accounts.change(request.user, person := _open(pk), is_active=True)
    if end_lockout(username=person.username):
        audit.record(request.user, None, f"Ended the sign-in pause of {person.username}")
    messages.success(request, gettext("%(name)s can sign in again.") % {"name": person})
    return redirect("admin:user", pk)


@require_POST
def disconnect(request: Request, pk: int) -> HttpResponse:
    identities.disconnect(request.user, person := _open(pk))
    messages.success(request, gettext("%(name)s is disconnected from single sign-on.") % {"name": person})
    return redirect("admin:user", pk)


def deactivate(request: Request, pk: int) -> HttpResponse:
    """It stays open afterwards, for what is still theirs."""
    person, refused = _open(pk), dict[Job, str]()
    holdings = handing_over.holdings_of(person)
    form = SuccessorsForm(request.POST if request.method == "POST" else None, person, holdings)
    if form.is_valid():
        with form.catching():
            if person.is_active:
                leaving.deactivate(request.user, person)
                messages.success(request, gettext("%(name)s is deactivated.") % {"name": person})
            for project in (each.project for each in holdings):
                if successor := form.cleaned_data[project.code]:
                    outcome = handing_over.hand_over(request.user, project, person, successor)
                    refused |= outcome.refused
                    if not outcome.refused:
                        said = gettext("What they owned in %(project)s now belongs to %(name)s.")
                        messages.success(request, said % {"project": project, "name": successor})
                    messages.info(request, "\n".join(dict.fromkeys(outcome.notes)))
            if not refused:
                return redirect("admin:user", pk)
        holdings = handing_over.holdings_of(person)
    parts = [
        (each, form[each.project.code], [(job, refused.get(job)) for job in each.jobs]) for each in holdings
    ]
    return page(request, "deactivate", person=person, form=form, parts=parts, refused=refused)


class Users(Listed):
    slug = "users"
    new = (_("Invite someone"), "admin:invite")
    list_display = ["person", "email", "standing", "in_groups", "seen"]
    list_filter = [Standing, "groups"]
    search_fields = ["username", "first_name", "last_name", "email"]
    ordering = ["username"]
    pages = (
        ("<int:pk>/", user_page, "user"),
        ("<int:pk>/password-link/", password_link, "user_password_link"),
        ("<int:pk>/restore-access/", restore_access, "user_restore_access"),
        ("<int:pk>/disconnect/", disconnect, "user_disconnect"),
        ("<int:pk>/deactivate/", deactivate, "user_deactivate"),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(is_service=False).prefetch_related("groups")

    @admin.display(description=_("Person"), ordering="username")
    def person(self, user: User) -> str:
        return link_to_user(user)

    @admin.display(description=_("Account"), ordering="-is_superuser")
    def standing(self, user: User) -> str:
        if not user.is_active:
            return pill(_("Deactivated"), "caution")
        return pill(_("Site administrator"), "accent") if user.is_superuser else pill(_("Active"))

    @admin.display(description=_("Groups"))
    def in_groups(self, user: User) -> str:
        return ", ".join(sorted(group.name for group in user.groups.all()))

    @admin.display(description=_("Last signed in (UTC)"), ordering="last_login")
    def seen(self, user: User) -> object:
        return user.last_login
