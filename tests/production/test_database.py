"""What holds on SQLite and on PostgreSQL alike."""

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from scheduling.models import Run
from workbench import installation
from workbench.engine.errors import UserError
from workbench.postgresql.address import database_at
from workbench.projects.models import Project, User


def test_json_comes_back_as_it_was_given(project):
    given = {"zebra": 1e22, "a": [2**63, 1.0, "\0"], "": None}
    Project.objects.update(standards=given)
    assert repr(Project.objects.get(standards=given).standards) == repr(given)


def test_json_is_searched_by_key(project):
    Project.objects.update(standards={"a": {"b": 10}, "c": "d"})
    assert Project.objects.get(standards__a__b__gte=9, standards__c="d") == project
    assert not Project.objects.filter(standards__a__b__lt=9).exists()


def test_text_is_sorted_by_its_code_points(db):
    names = ["B", "_b", "a", "a b", "ab", "é", "中"]
    User.objects.bulk_create(User(username=name) for name in reversed(names))
    assert list(User.objects.order_by("username").values_list("username", flat=True)) == names


def test_long_text_and_great_numbers_are_stored(shop):
    run = shop.build()
    Run.objects.update(node="n" * 500, limit=2**40, failures=2**20)
    assert Run.objects.get(node="n" * 500, limit=2**40, failures=2**20) == run
    assert not Run.objects.filter(limit=2**70).exists()


def test_nul_breaks_neither_a_search_nor_an_error_that_quotes_it(shop, browse):
    shop.build()
    assert browse(shop.user).get("/search/", {"q": "a\0b"}).status_code == 200
    assert browse(shop.user).get("/p/a%00b/").status_code == 404
    Run.objects.update(error="“a\0b” is no date.")
    assert Run.objects.get().error.endswith("b” is no date.")


def test_an_address_gives_its_parts_and_options():
    found = database_at("postgresql://loom:p%40ss+word@db.example.test:6432/tagloom?sslmode=require")
    parts = [found[name] for name in ("USER", "PASSWORD", "HOST", "PORT", "NAME")]
    assert parts == ["loom", "p@ss+word", "db.example.test", "6432", "tagloom"]
    assert found["OPTIONS"]["sslmode"] == "require"


@pytest.mark.parametrize(
    "url", ["mysql://a:secret@b/c", "postgresql://a:secret@b", "postgres://a:secret%@b/c"]
)
def test_a_wrong_address_is_refused_without_its_password(url):
    with pytest.raises(ImproperlyConfigured, match="TAGLOOM_DATABASE_URL must be") as refusal:
        database_at(url)
    assert "secret" not in str(refusal.value)


def test_a_home_with_data_is_not_given_a_new_database(shop):
    shop.load()
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM django_migrations")
    with pytest.raises(UserError, match="holds data, but the database is empty"):
        installation.migrate()


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite's database is in its home.")
def test_a_database_with_data_is_not_given_a_new_home(shop, settings, tmp_path):
    shop.load()
    settings.DATA_ROOT = tmp_path / "empty"
    settings.DATA_ROOT.mkdir()
    with pytest.raises(UserError, match="needs the same home"):
        installation.migrate()
