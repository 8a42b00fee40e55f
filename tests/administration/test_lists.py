from datetime import timedelta

import pytest
from django.utils import timezone

from scheduling import actions
from scheduling.models import Run
from tests.workshop import canvas, workflow
from workbench.administration import lists
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import AuditEntry, User


@pytest.fixture
def admin(browse, administrator):
    return browse(administrator)


def act(client, section, action, *chosen):
    posted = {"action": action, "index": 0, "_selected_action": [each.pk for each in chosen]}
    return client.post(f"/admin/{section}/", posted, follow=True).text


def trail(user):
    return list(AuditEntry.objects.filter(actor=user).order_by("pk").values_list("action", flat=True))


def test_runs_are_cancelled_and_retried_and_one_refusal_stops_no_other(admin, administrator, shop):
    done, queued = shop.build(), shop.queue()
    assert admin.get("/admin/").context["queues"][0]["waiting"] == 1
    said = act(admin, "runs", "cancel", done, queued)
    assert f"Run {queued.pk} is cancelled" in said
    assert f"Run {done.pk} cannot be cancelled" in said
    assert "Only a run that failed" in act(admin, "runs", "retry", done, queued)
    assert [run.state for run in shop.job().runs.order_by("pk")] == ["succeeded", "cancelled", "queued"]
    assert [action.split()[0] for action in trail(administrator)] == ["Cancelled", "Ran"]


def test_an_action_can_take_a_whole_filtered_list_up_to_a_limit(admin, shop, monkeypatch):
    shop.load()
    shop.publish(canvas())
    old, *recent = (shop.queue("clean") for _ in range(13))
    Run.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(2))
    posted = {"action": "cancel", "index": 0, "_selected_action": [recent[0].pk], "select_across": 1}
    monkeypatch.setattr(lists, "AT_ONCE", 12)
    assert "at most 12 at once" in admin.post("/admin/runs/", posted, follow=True).text
    assert admin.post("/admin/runs/", posted | {"_selected_action": "abc"}).status_code == 400
    assert "And 2 more." in admin.post("/admin/runs/?within=day", posted, follow=True).text
    assert list(Run.objects.exclude(state="cancelled")) == [old]


def test_a_workflow_is_retried_from_where_it_stopped(admin, shop):
    shop.load()
    shop.publish(canvas())
    shop.publish(workflow())
    actions.cancel(shop.user, run := shop.queue("nightly"))
    act(admin, "runs", "retry", run)
    assert shop.job("nightly").runs.get(parent=None).is_open


def test_a_grant_is_found_by_its_object_or_its_holder_and_revoked(
    admin, administrator, shop, visitor, outsider
):
    orders, other = shop.load(), shop.load(code="other")
    access.grant(shop.user, orders, visitor, Action.READ)
    access.grant(shop.user, other, outsider, Action.READ)
    for word in ("shop.orders", "visitor"):
        [found] = admin.get("/admin/grants/", {"q": word}).context["cl"].result_list
        assert found.user == visitor
    act(admin, "grants", "revoke", found)
    assert not access.can(visitor, Action.READ, orders)
    assert trail(administrator) == ["Revoked read on shop.orders from visitor"]


def test_storage_counts_a_file_once_however_many_versions_share_it(admin, shop, storage):
    shop.load()
    shop.load(mode="append")
    [line] = admin.get("/admin/storage/").context["lines"]
    assert line["size"] == sum(path.stat().st_size for path in storage.rglob("*") if path.is_file())
    assert line["versions"] == 2


@pytest.mark.parametrize(
    "address",
    [
        "users/?password__startswith=m",
        "runs/?error__contains=1",
        "runs/?parameters__icontains=1",
        "connections/?sealed_password__gt=g",
        "invitations/?digest__gt=8",
        "grants/?terms__limits__icontains=east",
    ],
)
def test_an_address_cannot_filter_on_what_is_not_shown(admin, address):
    assert admin.get(f"/admin/{address}").status_code == 400


def test_the_filters_that_are_offered_work_and_lists_are_paged(admin, administrator, project):
    User.objects.bulk_create(User(username=f"gone{at:02}", is_active=False) for at in range(26))
    page = admin.get("/admin/users/?account=deactivated&p=2")
    assert [user.username for user in page.context["cl"].result_list] == ["gone25"]
    assert "Page 2 of 2" in page.text
    assert "Created the project" in admin.get(f"/admin/audit/?project__id__exact={project.pk}").text
    assert "Nothing matches" in admin.get(f"/admin/audit/?actor__id__exact={administrator.pk}").text


def test_changes_to_an_account_are_recorded(admin, administrator, outsider):
    admin.post(f"/admin/users/{outsider.pk}/", {"email": "new@example.test", "is_superuser": "on"})
    assert trail(administrator) == ["Changed the email of outsider", "Made outsider a site administrator"]
    page = admin.post(f"/admin/users/{administrator.pk}/", {"email": "NEW@example.test"})
    assert page.context["form"].errors.keys() == {"email"}


def test_service_accounts_are_out_of_reach(admin, project):
    assert "service:shop" not in admin.get("/admin/users/").text
    assert admin.post(f"/admin/users/{project.service_account_id}/password-link/").status_code == 404


def test_being_staff_opens_nothing(browse, db):
    assert browse(User.objects.create_user("clerk", is_staff=True)).get("/admin/users/").status_code == 403


def test_the_settings_leave_out_passwords(admin, settings):
    settings.CELERY_BROKER_URL = "redis://:sesame@localhost/0"
    settings.EMAIL_HOST_PASSWORD = settings.OIDC_RP_CLIENT_SECRET = settings.METRICS_TOKEN = "sesame"
    page = admin.get("/admin/settings/").text
    assert all(said in page for said in ("Redis", "TAGLOOM_STOP_SECONDS", "TAGLOOM_METRICS_TOKEN"))
    assert "sesame" not in page
