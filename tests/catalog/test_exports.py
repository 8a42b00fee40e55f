from datetime import timedelta

import pytest
from django.utils import timezone

from workbench.catalog import datasets, long_exports, lookups
from workbench.catalog.models import Export
from workbench.engine.exporting import xlsx
from workbench.projects import services
from workbench.projects.models import Role

URL = "/p/shop/data/orders/rows."


@pytest.fixture
def table(shop):
    table = shop.load("plan,n\n1,5\n2,6\n,7\n")
    plans = {"kind": "lookup", "code": "plans", "type": "integer", "codes": {1: "=Gold"}}
    lookups.save_lookup(shop.user, shop.project, lookups.LookupDefinition.parse(plans))
    datasets.annotate(
        shop.user, table, table.fields[0], datasets.Note(lookup=shop.project.lookup_tables.get())
    )
    return table


def test_codes_can_be_written_as_their_names(table, browse, owner):
    assert "CSV with names" in browse(owner).get(table.get_absolute_url()).text
    assert browse(owner).get(f"{URL}csv?names").getvalue().decode() == "\ufeffplan,n\n'=Gold,5\n2,6\n,7\n"


def test_too_many_rows_for_excel_are_refused_before_any_work(table, browse, owner, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 2)
    monkeypatch.setitem(long_exports.QUICK_CELLS, "xlsx", 0)
    assert "An Excel sheet holds 2 rows" in browse(owner).get(f"{URL}xlsx", follow=True).text
    assert not Export.objects.exists()


def test_a_large_export_is_written_by_a_worker_for_whoever_may_still_read_it(
    table, browse, shop, teammate, monkeypatch, settings
):
    monkeypatch.setitem(long_exports.QUICK_CELLS, "csv", 0)
    page = (client := browse(teammate)).get(f"{URL}csv").url
    assert client.get(f"{URL}csv").url == page
    assert ("Waiting for a worker" in client.get(page).text, client.get(f"{page}file/").status_code) == (
        True,
        404,
    )
    long_exports.work_on(Export.objects.get().pk)
    assert Export.objects.get().progress == 1
    assert client.get(f"{page}file/").getvalue().decode() == "\ufeffplan,n\n1,5\n2,6\n,7\n"
    assert browse(shop.user).get(f"{page}file/").status_code == 404
    services.set_role(shop.user, shop.project, teammate, Role.VISITOR)
    assert client.get(f"{page}file/").status_code == 403
    long_exports.sweep(timezone.now() + timedelta(days=2))
    assert list(settings.UPLOAD_ROOT.iterdir()) == []
