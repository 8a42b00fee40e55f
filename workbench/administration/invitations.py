from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.administration.forms import InvitationForm
from workbench.administration.lists import Listed, each_of, page, pill
from workbench.projects.pages import Request
from workbench.signin import invitations, mailing
from workbench.signin.models import Invitation


def invite(request: Request) -> HttpResponse:
    form, has_mail = InvitationForm(request.POST or None), mailing.is_set_up()
    if form.is_valid():
        with form.catching():
            path, email = invitations.invite(request.user, **form.cleaned_data), form.cleaned_data["email"]
            if not invitations.mail(request.user, email, path):
                return page(request, "invited", email=email, link=mailing.link_to(path), has_mail=has_mail)
            messages.success(request, gettext("The invitation is mailed to %(email)s.") % {"email": email})
            return redirect("admin:signin_invitation_changelist")
    return page(request, "invite", form=form, has_mail=has_mail)


class Invitations(Listed):
    slug = "invitations"
    about = _("Those not yet accepted. For a new link, invite the same address again.")
    new = (_("Invite someone"), "admin:invite")
    list_display = ["email", "invited_to", "inviter", "expiry"]
    list_select_related = ["project", "inviter"]
    search_fields = ["email"]
    actions = ["withdraw"]
    pages = (("new/", invite, "invite"),)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Invitation]:
        return super().get_queryset(request).prefetch_related("groups")

    @admin.display(description=_("Project and groups"), ordering="project__name")
    def invited_to(self, invitation: Invitation) -> str:
        role = [f"{invitation.project} ({invitation.get_role_display()})"] if invitation.project else []
        return ", ".join([*role, *sorted(group.name for group in invitation.groups.all())])

    @admin.display(description=_("Until (UTC)"), ordering="expires_at")
    def expiry(self, invitation: Invitation) -> object:
        return (
            invitation.expires_at if invitation.expires_at > timezone.now() else pill(_("Expired"), "caution")
        )

    @admin.action(description=_("Withdraw"))
    def withdraw(self, request: Request, selected: QuerySet[Invitation]) -> None:
        def withdraw(invitation: Invitation) -> str:
            invitations.withdraw(request.user, invitation)
            return gettext("The link for %(email)s no longer works.") % {"email": invitation.email}

        each_of(request, selected, withdraw)
