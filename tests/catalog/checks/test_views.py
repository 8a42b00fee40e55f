import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.catalog.checks.ruling import add_rule
from tests.workshop import canvas
from workbench.catalog import upload_work, uploads
from workbench.catalog.checks.verdicts import Blocked
from workbench.catalog.models import Dataset
from workbench.catalog.orders import LoadOrder
from workbench.projects import access
from workbench.projects.access import Action

TAB = "/p/shop/data/orders/checks/"


def test_a_rule_is_tried_saved_changed_and_deleted(shop, browse):
    table, client = shop.load(), browse(shop.user)
    data = {"check": "range", "action": "block", "range_field": "amount", "freshness_days": "x"}
    assert "range_min" in client.post(f"{TAB}new/", data).context["form"].errors
    assert "range_max" in client.post(f"{TAB}new/", data | {"range_max": "ten"}).context["form"].errors
    data["range_max"] = "12"
    assert "2 rows fail" in client.post(f"{TAB}new/", data | {"try": "yes"}).text
    assert not table.rules.exists()
    assert "2 rows fail" in client.post(f"{TAB}new/", data, follow=True).text
    address = f"{TAB}{table.rules.get().pk}/"
    assert 'value="12"' in client.get(address).text
    assert "2 rows fail" not in client.post(address, data | {"range_max": "20"}, follow=True).text
    with pytest.raises(Blocked):
        shop.load("amount\n21\n")
    assert [each.outcome for each in client.get(TAB).context["rules"][0][1]] == ["blocked", "passed"]
    assert "No rules yet" in client.post(f"{address}delete/", follow=True).text


def test_blocked_rows_are_for_those_who_read_the_dataset_and_its_sources(shop, teammate, visitor, browse):
    orders = shop.load("n,at\nsecret,2024-03-10 01:02:03\n")
    shop.publish(canvas())
    add_rule(shop, "sales", "allowed_values", field="n", values=["a"])
    run, sales = shop.run("clean"), shop.dataset("sales")
    attempt = sales.examinations.get().get_absolute_url()
    pages = (attempt, f"{attempt}&sort=at", sales.url("dataset_checks"), run.get_absolute_url())

    def seen(user):
        texts = [browse(user).get(page).text for page in pages]
        return [("secret" in text, "1 row fails" in text) for text in texts]

    assert seen(teammate) == [(True, True), (True, True), (False, True), (False, True)]
    assert attempt in browse(teammate).get(run.get_absolute_url()).text
    assert "blocked the last write" in browse(visitor).get(sales.get_absolute_url()).text
    access.grant(shop.user, orders, visitor, Action.READ)
    assert seen(visitor) == [(False, False)] * 4
    Dataset.objects.filter(pk=orders.pk).update(restricted=True)
    assert seen(teammate) == [(False, False)] * 4


def test_a_blocked_upload_links_to_its_rows(shop, browse):
    table, order = shop.load("n\n1\n"), LoadOrder(code="orders", mode="append")
    add_rule(shop, "orders", "unique", fields=["n"])
    upload = uploads.receive(shop.user, shop.project, SimpleUploadedFile("a.csv", b"n\n1\n2\n"), order)
    upload_work.work_on(upload.pk)
    upload.refresh_from_db()
    uploads.request_work(upload, order, load=True)
    upload_work.work_on(upload.pk)
    assert (
        table.examinations.get().get_absolute_url() in browse(shop.user).get(upload.get_absolute_url()).text
    )


def test_a_blocked_write_opens_on_the_rows_that_blocked_it(shop, browse):
    table = shop.load("n\n1\n")
    add_rule(shop, "orders", "range", field="n", min=0, action="warn")
    add_rule(shop, "orders", "range", field="n", max=5)
    with pytest.raises(Blocked):
        shop.load("n\n-1\n9\n")
    page = browse(shop.user).get(table.examinations.get().get_absolute_url())
    assert page.context["shown"].outcome == "blocked"
