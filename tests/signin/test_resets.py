from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from workbench.projects.models import AuditEntry, User
from workbench.signin import resets

FORGOTTEN, NEW = "/password/forgotten/", dict.fromkeys(("new_password1", "new_password2"), "warp-and-weft")


@pytest.fixture
def ada(db):
    return User.objects.create_user("ada", "ada@example.test", "forgotten")


def use(link):
    client = Client()
    if (page := client.get(link)).status_code == 302:
        client.post(page.url, NEW)
    return client.get("/projects/").status_code == 200


def test_a_mailed_link_is_of_the_site_works_once_and_ends_other_sessions(ada, mailed, client, browse):
    elsewhere = browse(ada)
    ada.refresh_from_db()
    client.post(FORGOTTEN, {"email": "ADA@example.test"}, headers={"Host": "localhost:9"})
    [link] = mailed()
    assert [use(link), use(link)] == [True, False]
    assert elsewhere.get("/projects/").status_code == 302
    assert client.post("/sign-in/", {"username": "ada", "password": "warp-and-weft"}).status_code == 302


def test_a_weak_password_is_blamed_where_it_was_typed_and_a_change_is_recorded(ada, browse):
    client, old = browse(ada), {"old_password": "forgotten"}
    page = client.post("/password/", old | dict.fromkeys(NEW, "123"))
    assert page.context["form"].errors.keys() == {"new_password1"}
    client.post("/password/", old | NEW)
    assert AuditEntry.objects.get(actor=ada).action == "Changed their password"


def test_the_answer_does_not_tell_who_has_an_account(ada, mailed, client):
    User.objects.create_user("gone", "gone@example.test", "forgotten", is_active=False)
    User.objects.create_user("sso", "sso@example.test")
    pages = [
        client.post(FORGOTTEN, {"email": f"{name}@example.test"}) for name in ("ada", "gone", "sso", "no")
    ]
    assert len({page.text.partition("<form")[0] for page in pages}) == 1
    assert all("on its way" in page.text for page in pages)
    assert len(mailed()) == 1


def test_a_mailbox_cannot_be_flooded(ada, mailed, client):
    for minutes in (0, 1, 4, 6):
        with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
            client.post(FORGOTTEN, {"email": ada.email})
    assert len(mailed()) == 2


def test_with_no_site_address_nothing_is_mailed(ada, mailed, client, settings):
    settings.SITE_URL = ""
    assert "Ask a site administrator" in client.post(FORGOTTEN, {"email": ada.email}).text
    assert mailed() == []


def test_an_administrators_link_is_recorded_and_ends_a_lockout(ada, administrator, browse, client):
    for _ in range(5):
        client.post("/sign-in/", {"username": "ada", "password": "wrong"})
    admin = browse(administrator)
    assert "End the pause" in admin.get(f"/admin/users/{ada.pk}/").text
    assert use(admin.post(f"/admin/users/{ada.pk}/password-link/").context["link"])
    assert client.post("/sign-in/", {"username": "ada", "password": "warp-and-weft"}).status_code == 302
    assert "Made a password link for ada" in admin.get("/admin/audit/").text


def test_a_link_does_not_outlast_three_days_or_its_account(ada, administrator):
    link = resets.make_link(administrator, ada)
    with time_machine.travel(timezone.now() + timedelta(3, 60)):
        assert not use(link)
    User.objects.filter(pk=ada.pk).update(is_active=False)
    assert "no longer works" in Client().get(link).text
