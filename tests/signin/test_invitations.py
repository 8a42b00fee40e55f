from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import Group
from django.test import Client
from django.utils import timezone

from tests.scheduling.alerts.receivers import mail_server
from workbench.administration import leaving
from workbench.engine.errors import UserError
from workbench.projects import access, groups
from workbench.projects.models import Role, User
from workbench.signin import invitations
from workbench.signin.models import Invitation

NEW, ADA = "/admin/invitations/new/", {"email": "ada@example.test", "role": "visitor"}
ACCOUNT = {"username": "ada", "password1": "warp-and-weft", "password2": "warp-and-weft"}


def test_a_mailed_invitation_makes_one_account_with_its_role_and_groups(
    browse, administrator, project, mailed
):
    group = groups.save(administrator, Group(), "Analysts", [])
    page = browse(administrator).post(NEW, ADA | {"project": project.pk, "groups": [group.pk]}, follow=True)
    [link], client = mailed(), Client()
    assert link not in page.text
    assert link.split("/")[-2] not in str(Invitation.objects.values())
    client.post(link, ACCOUNT | {"is_superuser": "on", "email": "other@example.test"})
    ada = User.objects.get(username="ada")
    assert (ada.email, ada.is_superuser, list(ada.groups.all())) == (ADA["email"], False, [group])
    assert access.role_in(ada, project) is Role.VISITOR
    assert client.get("/p/shop/").status_code == 200
    assert Client().post(link, ACCOUNT | {"username": "bo"}).status_code == 404


def test_without_mail_the_inviter_is_shown_a_link_that_names_no_host(browse, administrator):
    link = browse(administrator).post(NEW, ADA, headers={"Host": "localhost"}).context["link"]
    assert link.startswith("/invitation/")
    assert Client().post(link, ACCOUNT).status_code == 302


def test_if_the_mail_is_refused_the_inviter_is_told_and_shown_the_link(
    browse, administrator, mailed, settings
):
    with mail_server() as mailbox:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, mailbox.answer = "127.0.0.1", mailbox.port, "550 No"
        page = browse(administrator).post(NEW, ADA)
    assert "did not take" in page.text
    assert "https://tagloom.test/invitation/" in page.text


@pytest.mark.parametrize("end", ["expired", "withdrawn", "replaced", "inviter gone"])
def test_an_invitation_ends(browse, administrator, end):
    link, later = invitations.invite(administrator, ADA["email"]), timedelta(6)
    if end == "expired":
        later = timedelta(7, 1)
    elif end == "withdrawn":
        chosen = {"action": "withdraw", "index": 0, "_selected_action": Invitation.objects.get().pk}
        browse(administrator).post("/admin/invitations/", chosen)
    elif end == "replaced":
        invitations.invite(administrator, ADA["email"].upper())
    else:
        leaving.deactivate(User.objects.create_superuser("other"), administrator)
    with time_machine.travel(timezone.now() + later):
        assert Client().post(link, ACCOUNT).status_code == 404


def test_of_two_who_have_opened_one_link_only_the_first_gets_an_account(administrator):
    token = invitations.invite(administrator, ADA["email"]).split("/")[-2]
    first, second = invitations.find(token), invitations.find(token)
    invitations.accept(first, User(username="ada"))
    with pytest.raises(UserError, match="has been used"):
        invitations.accept(second, User(username="bo"))


@pytest.mark.parametrize(
    "wrong", [{"username": "ADMIN"}, {"username": "service:shop"}, {"password2": "other"}], ids=str
)
def test_a_mistake_is_marked_and_leaves_the_link_alive(administrator, wrong):
    link = invitations.invite(administrator, ADA["email"])
    assert list(Client().post(link, ACCOUNT | wrong).context["form"].errors) == list(wrong)
    assert Client().post(link, ACCOUNT).status_code == 302


def test_an_address_that_has_an_account_is_not_invited(browse, administrator):
    User.objects.create_user("ada", "Ada@example.test")
    assert "ada has this address" in browse(administrator).post(NEW, ADA).context["form"].errors["email"][0]
