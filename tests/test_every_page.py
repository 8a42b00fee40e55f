"""Every route of the site, as each member of the cast: who gets in, what they see, and what stays text."""

import csv
import io
import json
import logging
import re
import socket
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from logging.handlers import BufferingHandler

import openpyxl
import pytest
from django.core import mail
from django.db import transaction
from django.test import Client, override_settings, signals
from django.urls import get_resolver, reverse
from django.utils.html import escape

from scheduling.alerts import watching
from scheduling.models import LogLine, Run
from tests.scheduling.alerts.receivers import web_server
from tests.workshop import DAY, activity, canvas, tag
from tests.world import HOSTILE, IN_A_COLUMN, IN_A_CONDITION, IN_A_ROW, PARTS, PASSWORD, PERMITTED, World
from workbench.catalog import heartbeat
from workbench.projects import access

CAST = ("anonymous", "outsider", "visitor", "teammate", "owner", "administrator")
"""Each may do what those before them may. The teammate is a developer of `shop`, and the owner its admin."""
TABLE, JOB, CANVAS = {"code": "orders"}, {"code": "activity"}, {"code": "clean"}
FLOW, SCRIPT = {"code": "nightly"}, {"code": "script"}
PART_PAGES = {"s": "visitor", "": "visitor", "_new": "teammate", "_edit": "teammate", "_details": "teammate"}
CRM, LAKE, OFFICE, PAGER = {"code": "crm"}, {"code": "lake"}, {"code": "office"}, {"code": "pager"}
ADMINISTERED = ["projects_user", "auth_group", "signin_invitation", "guardian_userobjectpermission"]
ADMINISTERED += ["projects_project", "projects_auditentry", "scheduling_run"]
ADMINISTERED += ["connections_connection", "compute_computesource", "calendars_customcalendar"]
# A rule is the least of the cast that may use a route, the route's own keys, and the status that it then
# gives if that is not the usual one. A key that is None, or names one, is looked up in `World.known`.
PAGES = {
    "project": ("visitor", {}),
    "members": ("visitor", {}),
    "standards": ("visitor", {}),
    "api_keys": ("visitor", {}),
    "api_key_new": ("visitor", {}),
    "project_settings": ("owner", {}),
    "audit_trail": ("owner", {}),
    "bin": ("teammate", {}),
    "project_delete": ("owner", {}),
    "dataset_id_field": ("owner", TABLE),
    "deleted_projects": ("outsider", {}),
    **dict.fromkeys(("retention", "erasures"), ("administrator", {})),
    "erase": ("administrator", {"home": "shop", "entity_type": "customer"}),
    "erasure": ("administrator", {"erasure_id": None}),
    "datasets": ("visitor", {}),
    "dataset": ("visitor", TABLE),
    "dataset_fields": ("visitor", TABLE),
    "dataset_grants": ("visitor", TABLE),
    "dataset_jobs": ("visitor", TABLE),
    "dataset_lineage": ("visitor", TABLE),
    "job_lineage": ("visitor", CANVAS),
    "dataset_profile": ("teammate", TABLE),
    "dataset_values": ("teammate", TABLE),
    "dataset_download": ("teammate", TABLE | {"format": "csv"}),
    "dataset_note": ("teammate", TABLE),
    "dataset_checks": ("visitor", TABLE),
    "dataset_rule_new": ("teammate", TABLE),
    "dataset_rule": ("teammate", TABLE | {"rule_id": None}),
    "dataset_rule_delete": ("teammate", TABLE | {"rule_id": None}),
    "dataset_versions": ("teammate", TABLE),
    "dataset_details": ("teammate", TABLE),
    "dataset_delete": ("owner", TABLE),
    "upload_new": ("teammate", {}),
    "folder_loads": ("visitor", {}),
    "folder_load": ("visitor", {"code": "fetch"}),
    "folder_load_new": ("teammate", {}),
    "folder_load_edit": ("teammate", {"code": "fetch"}),
    "logical_tables": ("visitor", {}),
    "logical": ("visitor", {"code": "facts"}),
    "logical_values": ("teammate", {"code": "facts"}),
    "logical_new": ("teammate", {}),
    "logical_edit": ("teammate", {"code": "facts"}),
    "section_new": ("teammate", {}),
    "section_edit": ("teammate", {"section": "retail"}),
    "subject_area_new": ("teammate", {"section": "retail"}),
    "subject_area_edit": ("teammate", {"section": "retail", "area": "sales"}),
    "lookups": ("visitor", {}),
    "lookup": ("visitor", {"code": "plans"}),
    "lookup_new": ("teammate", {}),
    "lookup_dialog": ("teammate", {}),
    "releases": ("visitor", {}),
    "add_development": ("owner", {}),
    "copy_tables": ("teammate", {}),
    "reviews": ("visitor", {}),
    "review": ("visitor", {"review_id": None}),
    "review_settings": ("owner", {}),
    "runs": ("visitor", {}),
    "run": ("visitor", {"run_id": None}),
    "run_cause": ("visitor", {"run_id": None}),
    "run_graph": ("visitor", {}),
    "run_timeline": ("visitor", {}),
    "run_list": ("visitor", {}),
    "simulation": ("visitor", {}),
    "backfills": ("visitor", {}),
    "backfill": ("visitor", {"backfill_id": None}),
    "backfill_new": ("teammate", {}),
    "job_backfill": ("teammate", JOB),
    "job_graph": ("visitor", JOB),
    "job_runs": ("visitor", JOB),
    "job_operations": ("visitor", JOB),
    "job_revisions": ("visitor", JOB),
    "job_grants": ("visitor", JOB),
    "job_start": ("teammate", JOB),
    "job_delete": ("owner", JOB),
    "stale_results": ("visitor", {}),
    "run_staleness": ("visitor", {"run_id": None}),
    "result_staleness": ("teammate", JOB),
    "offline_datasets": ("visitor", {}),
    "offline_dataset": ("visitor", JOB),
    "offline_new": ("teammate", {}),
    "offline_new_mapping": ("teammate", {}),
    "offline_new_sql": ("teammate", {}),
    "offline_edit": ("teammate", JOB),
    "canvases": ("visitor", {}),
    "canvas": ("visitor", CANVAS),
    "canvas_compare": ("visitor", CANVAS),
    "canvas_run_steps": ("visitor", CANVAS | {"run_id": "canvas_run"}),
    "canvas_new": ("teammate", {}),
    "canvas_edit": ("teammate", CANVAS),
    "canvas_details": ("teammate", CANVAS),
    "sql_nodes": ("visitor", {}),
    "sql": ("visitor", SCRIPT),
    "sql_new": ("teammate", {}),
    "sql_edit": ("teammate", SCRIPT),
    "sql_details": ("teammate", SCRIPT),
    **{
        f"sql_{kind}{page}": (who, {"code": f"a_{kind}"} if page not in ("s", "_new") else {})
        for kind in PARTS
        for page, who in PART_PAGES.items()
    },
    "workflows": ("visitor", {}),
    "workflow": ("visitor", FLOW),
    "workflow_run_steps": ("visitor", FLOW | {"run_id": "workflow_run"}),
    "workflow_new": ("teammate", {}),
    "workflow_edit": ("teammate", FLOW),
    "workflow_details": ("teammate", FLOW),
    "dataset_restore": ("teammate", TABLE | {"version_id": None}),
    "dataset_undo": ("teammate", {"code": "history", "version_id": "write"}),
    "syncs": ("visitor", {}),
    "sync": ("visitor", {"code": "synced"}),
    "sync_new": ("teammate", {}),
    "sync_edit": ("teammate", {"code": "synced"}),
    "delivery_jobs": ("visitor", {}),
    "delivery": ("visitor", {"code": "sent"}),
    "delivery_new": ("teammate", {}),
    "delivery_edit": ("teammate", {"code": "sent"}),
    "tags": ("visitor", {}),
    "tag": ("visitor", {"code": "spend"}),
    "tag_new": ("teammate", {}),
    "tag_new_method": ("teammate", {"method": "bands"}),
    "tag_progress": ("visitor", {"code": "spend"}),
    "tag_coverage": ("teammate", {"code": "spend"}),
    "tag_trend": ("teammate", {"code": "spend"}),
    "tag_retire": ("teammate", {"code": "spend"}),
    "tag_edit": ("teammate", {"code": "spend"}),
    "audiences": ("visitor", {}),
    "audience": ("visitor", {"code": "buyers"}),
    "audience_new": ("teammate", {}),
    "audience_list_upload": ("teammate", {}),
    "audience_export": ("teammate", {"code": "buyers"}),
    "audience_edit": ("teammate", {"code": "buyers"}),
    **{
        f"entity_{part}": ("visitor", {"code": "customer"})
        for part in ("search", "profile", "why", "history")
    },
    "entity_types": ("visitor", {}),
    "entity_type": ("visitor", {"code": "entity__customer"}),
    "entity_type_edit": ("teammate", {"code": "entity__customer"}),
    "long_effect": ("visitor", {"effect_id": None}),
    # Outside the projects:
    "login": ("anonymous", {}),
    "welcome": ("anonymous", {"uidb64": "MQ", "token": "wrong"}),
    "password_reset": ("anonymous", {"uidb64": "MQ", "token": "wrong"}),
    "password_forgotten": ("anonymous", {}),
    "invitation": ("anonymous", {"token": "invitation"}),
    # This site has no provider.
    **dict.fromkeys(("oidc_start", "oidc_callback"), ("anonymous", {}, 404)),
    "oidc_connect": ("outsider", {}, 404),
    **{
        f"admin:{page}": ("administrator", {})
        for page in ("index", "storage", "settings", "invite", "group_new")
    },
    **{f"admin:{model}_changelist": ("administrator", {}) for model in ADMINISTERED},
    "admin:group": ("administrator", {"pk": "group"}),
    **dict.fromkeys(("admin:user", "admin:user_deactivate"), ("administrator", {"pk": "user_id"})),
    "script_catalogue": ("anonymous", {"language": "en"}),
    "start": ("outsider", {}, 302),
    **dict.fromkeys(("search", "password", "inbox", "alerts", "projects", "project_new"), ("outsider", {})),
    **dict.fromkeys(("my_permissions", "my_requests", "permission_request"), ("outsider", {})),
    **dict.fromkeys(("permissions_to_decide", "permissions_available", "parameters"), ("outsider", {})),
    **dict.fromkeys(("calendars", "calendar_choices"), ("outsider", {})),
    **dict.fromkeys(("calendar", "calendar_labels", "calendar_export"), ("outsider", OFFICE)),
    **dict.fromkeys(("calendar_settings", "calendar_import", "calendar_delete"), ("administrator", OFFICE)),
    "calendar_label": ("administrator", OFFICE | {"day": DAY}),
    **dict.fromkeys(("advanced_settings", "calendar_new", "parameter_new"), ("administrator", {})),
    **dict.fromkeys(
        ("parameter", "parameter_delete", "parameter_grants"), ("administrator", {"pk": "parameter"})
    ),
    **dict.fromkeys(("deliveries", "webhooks", "webhook_new"), ("administrator", {})),
    **dict.fromkeys(("webhook", "webhook_secret", "webhook_delete"), ("administrator", PAGER)),
    **dict.fromkeys(("connections", "connection_new"), ("administrator", {})),
    **{f"connection{page}": ("administrator", CRM) for page in ("", "_edit", "_columns", "_delete")},
    **dict.fromkeys(("compute_sources", "compute_source_new"), ("administrator", {})),
    **{f"compute_source{page}": ("administrator", LAKE) for page in ("", "_edit", "_delete")},
    **dict.fromkeys(("approved_folders", "approved_folder_new"), ("administrator", {})),
    **dict.fromkeys(("approved_folder", "approved_folder_withdraw"), ("administrator", {"code": "inbox"})),
    "api:openapi-json": ("anonymous", {}),
    "api:openapi-view": ("anonymous", {}),
    "api:api-root": ("anonymous", {}, 404),
}
ACTIONS = {
    "sql_authentication": ("owner", {}),
    "member_role": ("owner", {"user_id": None}),
    "run_resume_nodes": ("teammate", {"run_id": "workflow_run"}),
    "dataset_check_now": ("teammate", TABLE),
    "lookup_delete": ("teammate", {"code": "plans"}),
    "run_cancel": ("teammate", {"run_id": None}),
    "run_pause": ("teammate", {"run_id": None}),
    "run_resume": ("teammate", {"run_id": None}),
    "run_mark_success": ("teammate", {"run_id": None}),
    "backfill_cancel": ("teammate", {"backfill_id": None}),
    "backfill_resume": ("teammate", {"backfill_id": None}),
    "job_pause": ("teammate", JOB),
    "job_resume": ("teammate", JOB),
    "run_again": ("teammate", {"run_id": None}),
    "job_roll_back": ("teammate", JOB | {"number": 1}),
    "job_submit": ("teammate", JOB),
    "review_resume": ("teammate", {"review_id": None}),
    "job_discard_draft": ("teammate", JOB),
    "stale_repair_all": ("teammate", {}),
    "stale_repair": ("teammate", JOB),
    "stale_dismiss": ("teammate", JOB),
    "audience_confirm": ("owner", {"code": "buyers"}),
    "audience_compute": ("teammate", {"code": "buyers"}),
    "publish_metric": ("teammate", JOB),
    "tag_compute": ("teammate", {"code": "spend"}),
    # Outside the projects:
    "logout": ("outsider", {}),
    "set_language": ("anonymous", {}),
    **dict.fromkeys(("alert_read", "alerts_read"), ("outsider", {"notice_id": None})),
    "admin:user_password_link": ("administrator", {"pk": "user_id"}, 200),
    "admin:user_restore_access": ("administrator", {"pk": "user_id"}),
    "admin:user_disconnect": ("administrator", {"pk": "user_id"}),
    "webhook_test": ("administrator", PAGER),
    "compute_source_test": ("administrator", LAKE),
    "compute_source_unbind": ("administrator", LAKE | {"pk": "binding"}),
    "connection_test": ("administrator", CRM),
    "connection_revoke": ("administrator", CRM | {"pk": "table_grant"}),
    "calendar_workday": ("administrator", OFFICE | {"day": DAY}, 400),
}
EXCHANGES = {
    "sql_function_try": ("teammate", {"code": "a_function"}),
    **{
        f"sql_{kind}_{name}": ("teammate", {"code": f"a_{kind}"})
        for kind in PARTS
        for name in ("draft", "publish", "format")
    },
    "canvas_preview": ("visitor", CANVAS | {"part": "rows"}, 200),
    "configuring_words": ("teammate", {}),
    "configuring_calendars": ("teammate", {}),
    "configuring_plan": ("teammate", {}),
    "configuring_dependencies": ("teammate", {}),
    "configuring_offers": ("teammate", {}),
    "canvas_draft": ("teammate", CANVAS),
    "canvas_publish": ("teammate", CANVAS),
    "canvas_run": ("teammate", CANVAS),
    **{
        f"sql_{name}": ("teammate", SCRIPT)
        for name in ("draft", "publish", "run", "format", "macros", "start_trial")
    },
    **{
        f"workflow_{name}": ("teammate", FLOW)
        for name in ("draft", "publish", "run", "choices", "macros", "start_trial")
    },
}
# Each of the cast sends a key of their own.
API = {
    "api:tags_of_one_entity": ("teammate", {"entity_type": "customer", "id": 2}),
    "api:tags_of_a_batch": ("teammate", {"entity_type": "customer"}),
    "api:list_members": ("teammate", {"code": "buyers"}),
    "api:membership": ("teammate", {"code": "buyers", "id": 2}),
    "api:list_changes": ("teammate", {"code": "buyers"}),
    "api:start_a_run": ("teammate", JOB, 202),
    "api:read_a_run": ("visitor", {"run_id": None}),
}
# These are for the people named alone. To all others they do not exist.
MAKER = ["teammate"]
PRIVATE = {
    "upload": (MAKER, {"upload_id": None}),
    "upload_discard": (MAKER, {"upload_id": None}, 302),
    "export": (MAKER, {"export_id": None}),
    "export_file": (MAKER, {"export_id": None}),
    "canvas_long_preview": (MAKER, CANVAS | {"preview_id": None}),
    "workflow_trial": (MAKER, FLOW | {"trial_id": "workflow_trial"}),
    "sql_trial": (MAKER, SCRIPT | {"trial_id": "sql_trial"}),
    "submission": (MAKER, {"proposal_id": None}),
    "submission_step": (MAKER, {"proposal_id": None, "step": 0}),
    "effect": (MAKER, {"of": "proposal", "number": "proposal_id"}),
    "api_key_revoke": (CAST[3:], {"key_id": None}, 302),
    **dict.fromkeys(("bin_restore", "bin_purge"), (CAST[4:], {"entry_id": None})),
    "message": (["owner"], {"message_id": None}, 302),
    "permission_withdraw": (MAKER, {"pk": "request"}, 302),
    "permission_decide": (CAST[4:], {"pk": "request"}),
}
ROUTES = PAGES | ACTIONS | EXCHANGES | API | PRIVATE
POSTED = {*ACTIONS, *EXCHANGES, "upload_discard", "submission_step", "effect"}
POSTED |= {"api_key_revoke", "permission_withdraw"}
BODIES = {
    "canvas_preview": {"node": "raw", "business_date": DAY},
    "api:tags_of_a_batch": {"ids": ["1", "2", HOSTILE], "tags": ["spend"]},
    "api:start_a_run": {"business_date": DAY},
}
QUERY = {"field": "amount", "type": "integer", "number": 1, "id": 2, "why": "spend", "since": DAY}
QUERY |= {"year": DAY.year, "month": DAY.month, "tags": "spend"}


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @cached_property
    def cells(self):
        """Those of a spreadsheet, with whether it would take each for a formula."""
        if "spreadsheetml" in self.headers["Content-Type"]:
            sheet = openpyxl.load_workbook(io.BytesIO(self.body)).active
            return [(str(cell.value), cell.data_type == "f") for row in sheet for cell in row]
        if "csv" in self.headers["Content-Type"]:
            rows = csv.reader(io.StringIO(self.body.decode("utf-8-sig")))
            return [(cell, cell.startswith("=")) for row in rows for cell in row]
        return []

    @cached_property
    def text(self):
        return " ".join(text for text, _ in self.cells) or self.body.decode()

    @cached_property
    def ungrouped(self):
        return f"{self.text} {self.headers}".replace(",", "")

    def shows(self, marker):
        return marker in self.ungrouped


def patterns(routes, prefix="", namespace=""):
    for each in routes:
        if hasattr(each, "url_patterns"):
            inner = f"{namespace}{each.namespace}:" if each.namespace else namespace
            yield from patterns(each.url_patterns, f"{prefix}{each.pattern}", inner)
        else:
            yield f"{namespace}{each.name}", f"{prefix}{each.pattern}"


@cache
def in_project():
    return {name for name, path in patterns(get_resolver().url_patterns) if "<project>" in path}


@contextmanager
def logging_all():
    levels = {each: each.level for each in map(logging.getLogger, ("etl", "scheduling", "tags", "workbench"))}
    for logger in levels:
        logger.setLevel(logging.DEBUG)
    yield
    for logger, level in levels.items():
        logger.setLevel(level)


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker, tmp_path_factory):
    """Built once, in a transaction that is taken back when the module ends."""
    folder, log, root = tmp_path_factory.mktemp("world"), BufferingHandler(10**6), logging.getLogger()
    roots = {name: tmp_path_factory.mktemp("root") for name in ("DATA_ROOT", "UPLOAD_ROOT", "PULSE_ROOT")}
    with (
        pytest.MonkeyPatch.context() as patch,
        override_settings(**roots, EMAIL_HOST="localhost", SITE_URL="http://testserver"),
        django_db_blocker.unblock(),
        transaction.atomic(),
        logging_all(),
        web_server() as receiver,
        socket.socket() as closed,
    ):
        # A heartbeat would wait for the lock that this transaction holds.
        patch.setattr(heartbeat, "INTERVAL_SECONDS", 3600)
        patch.setattr(watching, "SECONDS_AT_ONCE", 3600)
        patch.setattr(root, "handlers", [*root.handlers, log])
        # The client would copy each template's context, which nothing here reads.
        patch.setattr(signals.template_rendered, "send", lambda **_: None)
        patch.setattr(mail, "outbox", [], raising=False)
        closed.bind(("127.0.0.1", 0))
        world = World(folder, receiver.url, closed.getsockname()[1])
        world.mails, world.calls, world.log = list(mail.outbox), receiver.calls, log.buffer
        yield world
        transaction.set_rollback(True)


def signed_in(world, who):
    client = Client()
    if who != "anonymous":
        client.force_login(world.people[who], backend="django.contrib.auth.backends.ModelBackend")
    return client


def address(world, name, project="shop", **keys):
    known = world.known["shop"] | world.known[project]
    filled = {
        key: known.get(key if value is None else value, value) for key, value in ROUTES[name][1].items()
    }
    filled |= keys | ({"project": project} if name in in_project() else {})
    query = None if name.startswith("admin:") else QUERY | world.wants
    return reverse(name, kwargs=filled, query=query)


def ask(world, client, who, name, url):
    """Takes back whatever the request has changed."""
    key = {"Authorization": f"Bearer {world.secrets[who]}"} if name in API and who != "anonymous" else {}
    cookies = client.cookies.output(attrs=[], header="", sep=";")
    with transaction.atomic():
        if name in BODIES:
            page = client.post(url, BODIES[name], "application/json", headers=key)
        else:
            page = (client.post if name in POSTED else client.get)(url, headers=key)
        answer = Answer(page.status_code, dict(page.headers), page.getvalue())
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    return answer


def route_of(who, project="shop"):
    """The owner is walked where they differ from a developer, and the partner where rows can come."""
    if who == "owner":
        return [name for name in ROUTES if name in PRIVATE or expected(name, "teammate") in (403, 404)]
    if who == "partner":
        names = [name for name in ROUTES if name not in ACTIONS | EXCHANGES or name in BODIES]
        return [name for name in names if project == "shop" or name in in_project()]
    return ROUTES


@pytest.fixture(scope="module")
def walk(world):
    """Gives each route's answer to one person. All the tests read the same walks."""

    @cache
    def answers(who, project):
        client = signed_in(world, who)
        urls = {(name, name): address(world, name, project) for name in route_of(who, project)}
        urls["dataset_download", "xlsx"] = address(world, "dataset_download", project, format="xlsx")
        urls["search", "hostile"] = reverse("search", query={"q": HOSTILE})
        return {label: ask(world, client, who, name, url) for (name, label), url in urls.items()}

    return lambda who, project="shop": answers(who, project)


WALKS = [*((who, "shop") for who in CAST), ("partner", "shop"), ("partner", "partner")]
pytestmark = pytest.mark.django_db


def test_every_route_has_a_rule():
    names = [name for name, _ in patterns(get_resolver().url_patterns)]
    assert set(names) == set(ROUTES)
    assert len(names) == len(ROUTES), "Two routes share a name, so one of them is never walked."


def expected(name, who):
    allowed, _, *unusual = ROUTES[name]
    if who in (allowed if name in PRIVATE else CAST[CAST.index(allowed) :]):
        # An exchange that is let in finds that nothing was posted.
        return unusual[0] if unusual else 302 if name in ACTIONS else 400 if name in EXCHANGES else 200
    if who == "anonymous":
        return 401 if name in API else "sign in"
    return 404 if name in PRIVATE or (who == "outsider" and name in {*in_project(), *API}) else 403


@pytest.mark.parametrize("who", CAST)
def test_each_route_answers_as_its_rule_says(walk, who):
    answers = {name: walk(who)[name] for name in route_of(who)}
    statuses = {
        name: "sign in" if each.headers.get("Location", "").startswith("/sign-in/?next=") else each.status
        for name, each in answers.items()
    }
    assert {name: got for name, got in statuses.items() if got != expected(name, who)} == {}


def test_a_session_is_no_key_to_the_api(world):
    client = signed_in(world, "administrator")
    assert {ask(world, client, "anonymous", name, address(world, name)).status for name in API} == {401}


def showing(answers, *markers):
    return {name for name, answer in answers.items() if any(map(answer.shows, markers))}


@pytest.mark.parametrize(("who", "project"), [each for each in WALKS if each[0] not in CAST[3:]])
def test_a_forbidden_row_or_column_is_in_no_answer(walk, who, project):
    assert showing(walk(who, project), IN_A_ROW, IN_A_COLUMN) == set()


def test_the_same_walks_do_show_what_may_be_read(walk):
    table = {"dataset", "dataset_profile", "dataset_values", "dataset_download", "xlsx"}
    made = {"offline_dataset", "tag", "export_file", "canvas_preview", "canvas_long_preview", "sql_trial"}
    served = {"api:tags_of_a_batch"}
    assert showing(walk("teammate"), IN_A_ROW) >= table | made | served | {"run", "api:read_a_run"}
    assert showing(walk("teammate"), IN_A_COLUMN) >= {"dataset", "dataset_download", "xlsx", "export_file"}
    assert showing(walk("partner"), PERMITTED) >= table | served
    assert showing(walk("partner", "partner"), PERMITTED) >= made


def test_the_markers_come_through_once_the_grant_has_no_limits(world):
    access.grant(world.owner, world.table, world.partner, access.Action.READ)
    client = signed_in(world, "partner")
    urls = {name: address(world, name) for name in ("dataset", "dataset_download", "run")}
    answers = {name: ask(world, client, "partner", name, url) for name, url in urls.items()}
    assert showing(answers, IN_A_ROW) == set(urls)
    assert showing(answers, IN_A_COLUMN) == set(urls) - {"run"}


def test_a_forbidden_row_or_column_is_in_no_log_and_no_alert(world, walk):
    for each in WALKS:
        walk(*each)
    theirs = Run.objects.filter(job__project=world.theirs.project)
    mails = {each.to[0].partition("@")[0]: "" for each in world.mails}
    for each in world.mails:
        mails[each.to[0].partition("@")[0]] += f"{each.subject} {each.body}"
    places = {
        "server log": [logging.Formatter().format(record) for record in world.log],
        "runs": list(theirs.values()),
        "run logs": list(LogLine.objects.filter(run__in=theirs).values()),
        "webhook": [body for *_, body in world.calls],
        "visitor's mail": mails["visitor"],
        "partner's mail": mails["partner"],
    }
    assert all(places.values())
    # A run's error and log do quote what it may read.
    assert all("=1+1" in str(places[place]) for place in ("runs", "run logs"))
    assert [
        place for place, said in places.items() if re.search(f"{IN_A_ROW}|{IN_A_COLUMN}", str(said))
    ] == []
    assert IN_A_ROW in mails["owner"]


def test_the_admin_shows_no_row_and_no_secret(world, walk, settings):
    answers = walk("administrator")
    rows = [IN_A_ROW, IN_A_COLUMN, IN_A_CONDITION, PERMITTED]
    secrets = [PASSWORD, settings.SECRET_KEY, world.connection.sealed_password, world.webhook.secret]
    secrets += [world.source.sealed_token]
    secrets += [*world.secrets.values(), world.known["shop"]["invitation"], world.owner.password]
    found = showing(answers, *rows, *secrets)
    assert {"run", "dataset_grants"} <= found
    assert [name for name in found if name.startswith("admin:")] == []


def faults_of(answer):
    """Markup that got out of its text or its attribute, was escaped twice, or became a formula."""
    markup = answer.text if "html" in answer.headers["Content-Type"] else ""
    if "json" in answer.headers["Content-Type"]:
        # Scripts put some of what they are sent into the page. That is what has tags of our own.
        texts = re.findall(r'"((?:[^"\\]|\\.)*)"', answer.text)
        markup = " ".join(
            text.replace('\\"', '"') for text in texts if re.search("</(div|table|p|span)>", text)
        )
    yield from (sign for sign in ("<script>x", "x\"'; --", "&amp;lt;script") if sign in markup)
    yield from (text for text, is_formula in answer.cells if is_formula)
    yield from (name for name, value in answer.headers.items() if "<script>" in value)
    if answer.headers.get("X-Content-Type-Options") != "nosniff":
        yield "A browser may guess its type."


@pytest.mark.parametrize(("who", "project"), WALKS)
def test_hostile_names_stay_text(walk, who, project):
    found = {name: list(faults_of(answer)) for name, answer in walk(who, project).items()}
    assert {name: faults for name, faults in found.items() if faults} == {}


def test_hostile_names_are_shown_as_they_were_written(world, walk):
    answers = walk("administrator")
    for name in (
        "dataset",
        "canvases",
        "members",
        "lookup",
        "calendar",
        "connection",
        "compute_source",
        "parameters",
        "hostile",
    ):
        assert escape(HOSTILE) in answers[name].text.partition("<main")[2], name
    assert answers["xlsx"].cells.count((HOSTILE, False)) == 3
    assert answers["dataset_download"].cells.count((f"'{HOSTILE}", False)) == 3
    assert (f"'{HOSTILE}", False) in answers["calendar_export"].cells
    for each in world.mails:
        assert each.message().get_content_type() == "text/plain"
        assert "<script>" not in str(each.message().items())
    for _, headers, body in world.calls:
        assert json.loads(body)["job"] == "broken"
        assert "<script>" not in f"{headers} {body}"


def test_a_page_part_leads_to_the_password_form_too(world, client):
    page = client.get(address(world, "project"), headers={"HX-Request": "true"})
    assert page["HX-Redirect"].startswith("/sign-in/")


def test_search_finds_only_what_one_may_view(world):
    assert "/p/shop/offline-datasets/activity/" in signed_in(world, "visitor").get("/search/?q=activ").text
    assert "/p/shop/" not in signed_in(world, "outsider").get("/search/?q=activ").text


def test_a_post_without_its_token_is_refused(world):
    client = Client(enforce_csrf_checks=True)
    client.force_login(world.owner, backend="django.contrib.auth.backends.ModelBackend")
    assert client.post("/projects/new/", {"name": "x", "code": "x", "timezone": "UTC"}).status_code == 403


def test_pages_allow_no_other_origin_and_no_inline_script(client):
    policy = client.get("/sign-in/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy.split("; ")
    assert "script-src" not in policy
    assert client.get("/sign-in/", headers={"Host": "rebound.example"}).status_code == 400


def test_a_longer_list_costs_no_more_queries(world, django_assert_max_num_queries):
    client, shop, allowed = signed_in(world, "owner"), world.shop, {}
    for name in (
        "datasets",
        "offline_datasets",
        "canvases",
        "sql_nodes",
        "workflows",
        "tags",
        "runs",
        "project",
    ):
        client.get(url := address(world, name))
        with django_assert_max_num_queries(40) as few:
            client.get(url)
        allowed[url] = len(few)
    for code in ("b", "c", "d"):
        shop.publish(activity(code=code))
        shop.publish(tag(code=f"{code}_tag", dataset=code))
        shop.publish(canvas(code=f"{code}_etl", into=f"{code}_out"))
        shop.publish({"kind": "sql", "code": f"{code}_sql", "sql": "SELECT 1"})
        shop.queue(code)
    for url, count in allowed.items():
        with django_assert_max_num_queries(count, info=url):
            client.get(url)
