from io import StringIO

import pytest
from django.apps import apps
from django.contrib import admin
from django.core.management import call_command
from django.urls import reverse

from etl.connections import administering, managing
from etl.connections.drivers import connect
from etl.connections.models import Connection
from scheduling import definition_files
from tests.servers import PASSWORD, USER
from workbench.engine.errors import UserError
from workbench.ui.budgets import work_budget

SECRET = "s3cret"
assert SECRET in PASSWORD


def form_of(outside, **changes):
    server = outside.server
    address = {"engine": server.engine, "host": "127.0.0.1", "port": server.port, "database": server.database}
    return (
        {"name": "Crm", "code": "crm", "username": USER, "password": PASSWORD, "zone": "UTC"}
        | address
        | changes
    )


def test_an_administrator_makes_tests_browses_and_grants(outside, administrator, browse, project):
    if outside.server.engine == "postgresql":
        outside.execute("CREATE TABLE t (v int)", "COMMENT ON COLUMN t.v IS '<b>Cents'")
    else:
        outside.execute("CREATE TABLE t (v int COMMENT '<b>Cents')")
    client = browse(administrator)
    page = client.post(reverse("connection_new"), form_of(outside)).url
    assert "Connected to" in client.post(f"{page}test/", follow=True).text
    assert (
        "&lt;b&gt;Cents"
        in client.get(f"{page}columns/", {"schema": outside.server.schema, "table": "t"}).text
    )
    assert "is read-only" in client.post(page, {"project": "shop", "right": "write", "tables": "t"}).text
    assert (
        "Revoke" in client.post(page, {"project": "shop", "right": "read", "tables": "t"}, follow=True).text
    )
    grant = project.table_grants.get()
    assert (grant.table, grant.connection.writable) == ("t", False)
    client.post(f"{page}grants/{grant.pk}/revoke/")
    assert not project.table_grants.exists()


def test_nobody_else_reaches_a_connections_pages(pg, owner, browse):
    keys = {"code": "postgresql", "pk": pg.grant("read", "t").pk}
    for route in administering.urlpatterns:
        address = reverse(route.name, kwargs={key: keys[key] for key in route.pattern.converters})
        assert browse(owner).post(address).status_code == 403, address


def test_a_session_cannot_write_unless_it_delivers(outside):
    outside.execute("CREATE TABLE t (v int)", "INSERT INTO t VALUES (1)")
    with (
        pytest.raises(UserError, match=r"(?i)read.only"),
        connect(outside.connection, work_budget()) as session,
    ):
        session.replace(session.describe(outside.server.schema, "t"), ["v"], [])
    assert outside.execute("SELECT * FROM t") == [(1,)]


def test_the_password_shows_nowhere(outside, shop, administrator, browse, caplog):
    outside.execute("CREATE TABLE t (v int)")
    outside.sync()
    client, page = browse(administrator), outside.connection.get_absolute_url()
    client.post(f"{page}edit/", form_of(outside, password=f"{SECRET} but wrong"))
    run = shop.run("copy")
    assert "could not be reached" in run.error
    call_command("dumpdata", stdout=(stored := StringIO()))
    pages = [page, f"{page}edit/", reverse("connections"), run.get_absolute_url(), "/p/shop/syncs/copy/edit/"]
    shown = [
        *(client.get(each).text for each in pages),
        client.post(f"{page}test/", follow=True).text,
        client.post(reverse("connection_new"), form_of(outside, name="")).text,
        definition_files.dump(administrator, shop.project),
        caplog.text,
    ]
    sealed = Connection.objects.get().sealed_password
    assert [text for text in shown if SECRET in text or sealed in text] == []
    assert "Changed name, password of the connection" in stored.getvalue()
    assert SECRET not in stored.getvalue()
    assert not any(map(admin.site.is_registered, apps.get_app_config("connections").get_models()))


def test_a_saved_password_stays_but_never_goes_to_another_server(pg, administrator, browse):
    client, page = browse(administrator), f"{pg.connection.get_absolute_url()}edit/"
    assert client.post(page, form_of(pg, password="")).status_code == 302
    assert "Connected" in managing.test(administrator, Connection.objects.get())
    assert list(client.post(page, form_of(pg, password="", host="localhost")).context["form"].errors) == [
        "password"
    ]
    assert list(client.post(page, form_of(pg, host="a b")).context["form"].errors) == ["host"]


def test_another_secret_key_is_named_as_the_cause(pg, administrator, settings):
    settings.SECRET_KEY = "another"
    with pytest.raises(UserError, match="saved under another secret key"):
        managing.test(administrator, pg.connection)
    pg.change(PASSWORD)
    assert "Connected" in managing.test(administrator, pg.connection)


def test_required_tls_refuses_a_server_without_it(outside, administrator):
    outside.change(PASSWORD, verifies_tls=True)
    with pytest.raises(UserError, match="SSL"):
        managing.test(administrator, outside.connection)


def test_a_connection_in_use_is_not_deleted(pg, administrator):
    pg.execute("CREATE TABLE t (v int)")
    pg.sync()
    with pytest.raises(UserError, match=r"used by shop\.copy"):
        managing.delete(administrator, pg.connection)
