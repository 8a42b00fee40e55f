"""Fills a home for the tour. It runs in that home's `tagloom shell`, and leaves what the routes need."""

import json
from pathlib import Path
from unittest.mock import patch

from django.conf import settings
from django.test import Client, override_settings

from scheduling.alerts import watching
from scheduling.environments import twins
from scheduling.models import Backfill
from tests.workshop import Workshop
from tests.world import World
from workbench.catalog.erasing.models import Erasure
from workbench.demo.project import ensure_demo
from workbench.projects import services
from workbench.projects.models import Project, User


def empty(closed_port):
    administrator = User.objects.create_superuser("administrator")
    services.create_project(administrator, "fresh", name="A new project")
    _leave(closed_port, {"fresh": {}})


def full(closed_port):
    """The demo, and beside it the world, for all that the demo has none of."""
    mail = {"EMAIL_HOST": "localhost", "EMAIL_BACKEND": "django.core.mail.backends.locmem.EmailBackend"}
    with (
        override_settings(**mail, SITE_URL="http://localhost"),
        patch.object(watching, "SECONDS_AT_ONCE", 3600),
    ):
        world = World(Path.cwd(), f"http://127.0.0.1:{closed_port}/", closed_port)
    # In `shop`, it would discard the upload and the export before they were seen.
    Erasure.objects.update(project=world.elsewhere.project)
    twins.add_development(world.partner, world.theirs.project, with_rows=True)
    twin = Workshop(Project.objects.get(code="partner_dev"), world.partner, Path.cwd())
    twin.publish({"kind": "sql", "code": "unreleased", "sql": "SELECT 1 AS one"})
    # The demo's pages show this name, and the manual's pictures are of them.
    User.objects.filter(username="administrator").update(first_name="")
    ensure_demo(world.administrator, print)
    jobs = Project.objects.get(code="demo").jobs
    runs = {"run_id": "customer_activity", "canvas_run": "sales_reports", "workflow_run": "nightly_orders"}
    demo = {key: jobs.get(code=code).runs.latest("pk").pk for key, code in runs.items()}
    demo["backfill_id"] = Backfill.objects.latest("pk").pk
    _leave(closed_port, {"shop": world.known["shop"], "demo": demo}, wants=world.wants)


def _leave(closed_port, known, wants=None):
    sessions = {}
    for user in User.objects.filter(username__in=("administrator", "owner", "teammate", "visitor")):
        (client := Client()).force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        sessions[user.username] = client.session.session_key
    left = {"port": closed_port, "known": known, "wants": wants, "sessions": sessions}
    (settings.HOME.parent / "home.json").write_text(json.dumps(left, default=str))
