import pytest
from django.test import Client

from workbench.projects import access, accounts
from workbench.projects.models import Project, Role, User

NEW = {"name": "Sales", "code": "sales", "timezone": "Asia/Shanghai"}


def test_whoever_makes_a_project_is_its_admin(browse, outsider):
    assert browse(outsider).post("/projects/new/", NEW).url == "/p/sales/"
    project = Project.objects.get(code="sales")
    assert project.timezone == "Asia/Shanghai"
    assert access.role_in(outsider, project) is Role.ADMIN


@pytest.mark.parametrize(
    ("field", "value"), [("timezone", ""), ("timezone", "Mars/Olympus"), ("code", "shop"), ("code", "9 Z")]
)
def test_a_wrong_field_is_marked_and_the_rest_is_kept(browse, project, owner, field, value):
    page = browse(owner).post("/projects/new/", NEW | {field: value})
    assert list(page.context["form"].errors) == [field]
    assert 'value="Sales"' in page.text


def test_the_time_zone_is_fixed_once_times_were_converted(browse, shop):
    change = {"name": "Shop", "timezone": "Europe/Paris"}
    browse(shop.user).post("/p/shop/settings/", change)
    shop.load("at\n2024-03-10T12:00:00Z\n")
    assert str(shop.rows("orders")[0][0]) == "2024-03-10 13:00:00"
    page = browse(shop.user).post("/p/shop/settings/", change | {"timezone": "UTC"})
    assert "stays Europe/Paris" in page.context["form"].errors["timezone"][0]


def test_members_are_added_changed_and_removed(browse, project, owner, outsider):
    client, roles = browse(owner), project.memberships.filter(user=outsider).values_list("role", flat=True)
    client.post("/p/shop/members/", {"user": outsider.pk, "role": "visitor"})
    assert list(roles.all()) == ["visitor"]
    client.post(f"/p/shop/members/{outsider.pk}/", {"role": "developer"})
    assert list(roles.all()) == ["developer"]
    client.post(f"/p/shop/members/{outsider.pk}/", {"role": "developer", "remove": ""})
    assert list(roles.all()) == []
    assert "Removed outsider" in client.get("/p/shop/audit/").text


def test_a_developer_cannot_add_members(browse, teammate, outsider):
    assert (
        browse(teammate).post("/p/shop/members/", {"user": outsider.pk, "role": "admin"}).status_code == 403
    )


def test_the_first_administrator_has_no_password_until_the_link_is_used(db):
    link, client = accounts.welcome_path(), Client()
    assert not User.objects.get(username="admin").has_usable_password()
    form = client.get(link).url
    assert (
        client.post(form, {"new_password1": "password", "new_password2": "password"}).context["form"].errors
    )
    client.post(form, {"new_password1": "warp-and-weft", "new_password2": "warp-and-weft"})
    assert client.get("/projects/").status_code == 200
    assert accounts.welcome_path() is None
    assert "no longer works" in Client().get(link).text


def test_signing_in_is_paused_after_five_failures_for_that_account_alone(db, client):
    for name in ("ada", "bo"):
        User.objects.create_user(name, password="right")
    for _ in range(5):
        client.post("/sign-in/", {"username": "ada", "password": "wrong"})
    assert client.post("/sign-in/", {"username": "ada", "password": "right"}).status_code == 429
    assert client.post("/sign-in/", {"username": "bo", "password": "right"}).status_code == 302


def test_a_page_of_all_projects_keeps_the_navigation_of_the_last_one_that_is_mine(
    shop, owner, outsider, browse
):
    shop.elsewhere(owner, "zoo")
    shop.elsewhere(outsider, "theirs")
    client = browse(owner)
    for code in ("zoo", "shop"):
        client.get(f"/p/{code}/")
        page = client.get("/calendars/").text
        assert f'href="/p/{code}/tags/"' in page
        assert 'href="/calendars/" aria-current="page"' in page
    client.cookies["tagloom_project"] = "theirs"
    assert "/p/theirs/" not in client.get("/parameters/").text
