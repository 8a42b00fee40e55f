"""The cast of every test with a database: one project, and five people who stand differently to it."""

import gc

import pytest
from django.test import Client
from django.utils import translation

from tests.servers import django_db_modify_db_settings, mariadb, postgresql  # noqa: F401 - fixtures
from tests.workshop import Workshop
from workbench import assets, catalogues
from workbench.catalog import heartbeat
from workbench.projects import services
from workbench.projects.models import Role, User


def pytest_sessionstart():
    assets.ensure()
    catalogues.compile_changed()


def pytest_runtest_teardown():
    """A request leaves its language active in the thread."""
    translation.deactivate()


def pytest_collection_finish():
    """The collector would otherwise walk all that was imported, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def storage(db, settings, tmp_path, monkeypatch):
    for name in ("DATA_ROOT", "UPLOAD_ROOT", "PARTIALS_ROOT"):
        (folder := tmp_path / name.lower()).mkdir()
        setattr(settings, name, folder)
    # A heartbeat would wait for the lock that the test's own transaction holds.
    monkeypatch.setattr(heartbeat, "INTERVAL_SECONDS", 3600)
    return settings.DATA_ROOT


@pytest.fixture
def administrator(db):
    return User.objects.create_superuser("admin")


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner")


@pytest.fixture
def project(owner, storage):
    return services.create_project(owner, "shop", name="Shop")


def _member(project, owner, username, role):
    services.set_role(owner, project, user := User.objects.create_user(username), role)
    return user


@pytest.fixture
def teammate(project, owner):
    return _member(project, owner, "teammate", Role.DEVELOPER)


@pytest.fixture
def visitor(project, owner):
    return _member(project, owner, "visitor", Role.VISITOR)


@pytest.fixture
def outsider(db):
    return User.objects.create_user("outsider")


@pytest.fixture
def shop(project, owner, tmp_path):
    return Workshop(project, owner, tmp_path)


@pytest.fixture
def browse():
    """A signed-in client for a user."""

    def browse(user, htmx=False):
        client = Client(headers={"HX-Request": "true"} if htmx else {})
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return browse
