import pytest
from django.urls import reverse

from scheduling import deleting, undeleting
from scheduling.environments.twins import add_development
from scheduling.models import Job, Run
from tests.workshop import DAY, activity, audience, canvas, workflow
from workbench.catalog import files, lookups
from workbench.catalog.bin import entries
from workbench.catalog.models import BinEntry, Dataset
from workbench.engine.errors import UserError
from workbench.projects import access, services
from workbench.projects.models import Project

# Publishing makes or touches the first of these anew, and a visit the rest.
DERIVED = ("Link", "Dependency", "Derivation", "FieldNote", "Recheck", "Job", "Dataset")
DERIVED += ("User", "Session", "AccessLog", "Retention")


def test_all_that_was_deleted_comes_back_as_it_was(shop, visitor, everything, browse):
    shop.build()
    for each in (audience(), canvas(), workflow()):
        shop.run(shop.publish(each).code)
    plans = {"kind": "lookup", "code": "plans", "type": "integer", "codes": {1: "Basic"}}
    lookups.save_lookup(shop.user, shop.project, lookups.LookupDefinition.parse(plans))
    access.grant(shop.user, shop.dataset("activity"), visitor, access.Action.READ)
    before = everything(*DERIVED)

    for code in ("buyers", "spend", "activity", "nightly", "clean"):
        deleting.delete_job(shop.user, shop.job(code))
    for code in ("history", "orders"):
        deleting.delete_table(shop.user, shop.dataset(code))
    lookups.delete_lookup(shop.user, shop.project.lookup_tables.get())
    assert not any(each.objects.exists() for each in (Job, Dataset, Run))
    assert access.grants_held([visitor]) == []
    assert browse(shop.user).get(reverse("bin", args=["shop"])).text.count("/restore/") == 8
    with pytest.raises(UserError, match=r"no longer passes its checks. There is no dataset shop\.orders"):
        undeleting.restore(shop.user, BinEntry.objects.get(code="activity"))
    for entry in entries.listed():
        undeleting.restore(shop.user, entry)

    assert everything(*DERIVED) == before
    assert shop.by(visitor).rows("activity") == shop.rows("spend") == [(1, 7), (2, 11)]
    assert shop.job("clean").follows == shop.job("nightly")
    assert shop.job("buyers").dependencies.get().upstream == shop.job()
    shop.run("nightly")
    assert len(shop.rows("history")) == 2


def test_a_code_is_free_meanwhile_and_a_clash_is_named(shop, browse):
    deleting.delete_table(shop.user, shop.load())
    shop.load("n\n1\n")
    restore = reverse("bin_restore", args=[BinEntry.objects.get().pk])
    assert "“orders” has since been taken by a loaded table" in browse(shop.user).post(restore).text
    deleting.delete_table(shop.user, shop.dataset("orders"))
    assert browse(shop.user).post(restore).url == "/p/shop/data/orders/"
    assert len(shop.rows("orders")) == 5


def test_a_restored_schedule_goes_on_from_now(shop, time_machine):
    time_machine.move_to("2024-03-11T00:00:00Z")
    shop.load()
    job = shop.publish(activity(schedule={"at": "02:00"}))
    shop.queue()
    deleting.delete_job(shop.user, job)
    time_machine.move_to("2024-03-20T12:00:00Z")
    undeleting.restore(shop.user, BinEntry.objects.get())
    assert str(shop.job().next_run_at) == "2024-03-21 02:00:00+00:00"
    assert shop.job().runs.get().state == "cancelled"


def test_only_its_keepers_restore_it_or_delete_it_for_good(
    shop, teammate, browse, storage, django_capture_on_commit_callbacks
):
    deleting.delete_table(shop.user, shop.load())
    restore, purge = (
        reverse(name, args=[BinEntry.objects.get().pk]) for name in ("bin_restore", "bin_purge")
    )
    assert [browse(teammate).post(each).status_code for each in (restore, purge)] == [404] * 2
    [name] = (path.name for path in storage.iterdir())
    with files.lease("A backup"), django_capture_on_commit_callbacks(execute=True):
        assert browse(shop.user).post(purge).url == "/p/shop/bin/"
    assert not Dataset.with_binned.exists()
    assert (storage / name).exists()
    assert files.remove([name]) == 1


def test_a_project_goes_with_its_twin_and_comes_back_whole(
    shop, teammate, administrator, browse, everything, storage, django_capture_on_commit_callbacks
):
    shop.build()
    deleting.delete_table(shop.user, shop.load(code="old"))
    add_development(shop.user, shop.project, with_rows=True)
    other = shop.elsewhere(shop.user, "other")
    other.publish(activity(source="shop.orders"))
    with pytest.raises(UserError, match=r"It is used by other\.activity"):
        deleting.delete_project(shop.user, shop.project)
    deleting.delete_job(shop.user, other.job())
    before = everything(*DERIVED)

    assert browse(shop.user).post("/p/shop_dev/delete/").url == "/projects/deleted/"
    assert list(access.projects_of(administrator)) == [other.project]
    assert not Dataset.objects.exists()
    assert "/restore/" not in browse(teammate).get("/projects/deleted/").text
    undeleting.restore(shop.user, entries.theirs(shop.user).get(kind="project"))
    assert everything(*DERIVED) == before
    assert shop.by(teammate).rows("spend", DAY) == [(1, 7), (2, 11)]

    deleting.delete_project(shop.user, shop.project)
    services.create_project(teammate, "shop")
    with pytest.raises(UserError, match="“shop” has since been taken"):
        undeleting.restore(shop.user, entry := BinEntry.objects.get(kind="project"))
    with django_capture_on_commit_callbacks(execute=True):
        entries.delete_for_good(shop.user, entry)
    assert sorted(Project._base_manager.values_list("code", flat=True)) == ["other", "shop"]
    assert list(storage.iterdir()) == []
