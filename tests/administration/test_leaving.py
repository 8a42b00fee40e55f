import pytest
from django.test import Client

from scheduling import jobs
from tags.serving import keys
from tests.workshop import canvas, definition, workflow
from workbench.engine.conditions import parse_condition
from workbench.projects import access, services
from workbench.projects.access import Action
from workbench.projects.limits import Limits
from workbench.projects.models import Role


@pytest.fixture
def deactivate(browse, administrator, owner):
    def deactivate(user=owner, **successors):
        chosen = {code: each.pk for code, each in successors.items()}
        return browse(administrator).post(f"/admin/users/{user.pk}/deactivate/", chosen)

    return deactivate


def test_their_jobs_and_tables_are_listed_and_go_to_the_successor(
    shop, teammate, administrator, browse, deactivate
):
    shop.build()
    shop.publish(canvas())
    shop.publish(workflow())
    jobs.save_draft(shop.user, shop.project, definition(canvas(code="sketch", owner="owner")), jobs.NEW)
    page = browse(administrator).get(f"/admin/users/{shop.user.pk}/deactivate/")
    assert all(f"shop.{code}<" in page.text for code in ("activity", "nightly", "sketch", "orders"))
    assert deactivate(shop=teammate).status_code == 302
    assert {each.owner for each in (*shop.project.jobs.all(), *shop.project.datasets.all())} == {teammate}
    assert shop.job("sketch").draft.data["owner"] == "teammate"
    assert (shop.job().published.number, shop.job().published.author) == (2, administrator)
    assert access.role_in(teammate, shop.project) is Role.ADMIN
    assert [shop.by(teammate).run(code).state for code in ("activity", "nightly")] == ["succeeded"] * 2


def test_a_job_stays_until_its_new_owner_may_read_the_same_rows(shop, teammate, outsider, deactivate):
    table = shop.elsewhere(outsider, "other").load()
    east = Limits.of(None, parse_condition({"field": "region", "op": "eq", "value": "east"}))
    access.grant(outsider, table, shop.user, Action.READ, east)
    shop.publish(canvas(source="other.orders"))
    shop.run("clean")
    shop.publish(canvas(code="further", source="sales", into="more"))
    assert "teammate may not read other.orders" in deactivate(shop=teammate).text
    assert access.limits_on(teammate, table) is None
    shop.user.refresh_from_db()
    assert not shop.user.is_active
    access.grant(outsider, table, teammate, Action.READ)
    assert "other rows" in deactivate(shop=teammate).text
    access.grant(outsider, table, teammate, Action.READ, east)
    assert deactivate(shop=teammate).status_code == 302
    assert [shop.by(teammate).run(code).state for code in ("clean", "further")] == ["succeeded"] * 2


def test_production_jobs_and_those_that_need_review_go_too(shop, teammate, deactivate):
    shop.load()
    shop.publish(canvas())
    services.create_twin(shop.user, shop.project)
    services.both(shop.project).update(needs_review=True)
    deactivate(shop=teammate)
    assert shop.job("clean").owner == teammate


def test_sessions_and_keys_end_for_good(project, teammate, administrator, browse, deactivate):
    session, idle = browse(teammate), browse(teammate)
    _, secret = keys.make(teammate, project, "Mail", ["runs"], 30, 100)
    api = Client(headers={"Authorization": f"Bearer {secret}"})
    assert (session.get("/projects/").status_code, api.get("/api/v1/runs/1").status_code) == (200, 404)
    deactivate(teammate)
    assert (session.get("/projects/").status_code, api.get("/api/v1/runs/1").status_code) == (302, 401)
    browse(administrator).post(f"/admin/users/{teammate.pk}/restore-access/")
    assert (idle.get("/projects/").status_code, api.get("/api/v1/runs/1").status_code) == (302, 401)
    assert browse(teammate).get("/p/shop/").status_code == 200


def test_a_visitor_cannot_be_the_successor(shop, visitor, deactivate):
    assert deactivate(shop=visitor).context["form"].errors.keys() == {"shop"}


def test_administrators_cannot_lock_themselves_out(administrator, browse, deactivate):
    assert "your own access" in deactivate(administrator).text
    browse(administrator).post(f"/admin/users/{administrator.pk}/", {"first_name": "Ada"})
    administrator.refresh_from_db()
    assert (administrator.first_name, administrator.is_active, administrator.is_superuser) == (
        "Ada",
        True,
        True,
    )
