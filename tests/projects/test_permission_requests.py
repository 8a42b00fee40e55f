"""From a table that is locked, through the Permission Check and a request, to a grant."""

import json
import re
from datetime import timedelta

import pytest
from django.urls import reverse

from scheduling import jobs, runs
from scheduling.environments import releases
from scheduling.models import GlobalParameter
from scheduling.submission import CheckFailed, permissions, variables
from scheduling.submission.subject import Submission
from tests.workshop import Workshop, activity, canvas, daily, definition, workflow
from workbench.catalog import discovery
from workbench.engine.conditions import parse_condition
from workbench.projects import access, inbox, services
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import AccessRequest
from workbench.projects.permissions import requests
from workbench.projects.permissions.wants import Want, request_url, wants_in

IN_EAST = {"field": "region", "op": "eq", "value": "east"}
EAST = Limits.of(None, parse_condition(IN_EAST))
SCRIPT = {"kind": "sql", "code": "script", "sql": "SELECT sum(amount) FROM shop.orders WHERE customer = 1"}


@pytest.fixture
def orders(shop):
    discovery.set_discoverable(shop.user, table := shop.load(), True)
    return table


@pytest.fixture
def lab(shop, outsider):
    return shop.elsewhere(outsider, "lab")


def subject(workshop, data):
    job = workshop.project.jobs.filter(code=data["code"]).first()
    parsed, stamp = definition(data), job.stamp if job else jobs.NEW
    job = jobs.save_draft(workshop.user, workshop.project, parsed, stamp)
    return Submission(workshop.user, job, job.pin(parsed))


def checked(workshop, data=SCRIPT):
    return permissions.check(subject(workshop, data))


def wanted(report):
    return wants_in(report.remedy.url.partition("wants=")[2].replace("%3A", ":"))


def test_the_check_stops_a_script_until_its_request_is_approved(shop, orders, lab, browse):
    report, accounts = checked(lab), [lab.user.pk, lab.project.service_account.pk]
    assert report.columns == ("Object name", "Object type", "Permission")
    assert [(line.cells, len(line.findings)) for line in report.lines] == [
        (["shop.orders", "Physical table", "Read the fields customer, amount"], 2)
    ]
    client, url = browse(lab.user, htmx=True), report.remedy.url
    chosen = re.findall(r'value="(\w+)" selected', client.get(url).text)
    assert chosen == [*map(str, accounts), "customer", "amount"]
    posted = {"want0-accounts": accounts, "want0-columns": ["customer", "amount"], "until": "2999-01-01"}
    assert "Fill this in." in client.post(url, posted).text
    assert "Request sent" in client.post(url, posted | {"reason": "Churn"}).text
    assert [each.text for each in inbox.unread(shop.user)] == ["outsider requests read on shop.orders."]
    decide = reverse("permission_decide", args=[AccessRequest.objects.get().pk])
    assert client.post(decide, {"columns": "amount"}).status_code == 404
    assert decide in browse(shop.user).get("/permissions/to-decide/").text
    narrowed = {"columns": ["customer", "amount"], "rows": json.dumps(IN_EAST), "until": "2998-01-01"}
    assert browse(shop.user).post(decide, narrowed).status_code == 302
    assert checked(lab).lines[0].cells[3] == "Success"
    lab.publish(SCRIPT)
    assert lab.run("script").state == "succeeded"
    assert "Some rows only" in client.get("/permissions/requests/").text
    held = client.get("/permissions/").text
    assert "Rows where region is equal to east" in held
    assert "2998" in held
    client.post("/permissions/", {"give_up": f"dataset:{orders.pk}:{accounts[1]}:read"})
    assert "no “read” permission" in lab.run("script").error
    trail = [each.action.split()[0] for each in shop.project.audit_entries.order_by("pk")]
    assert trail[-5:] == ["Requested", "The", "Granted", "Granted", "Gave"]
    assert not shop.project.audit_entries.filter(action__contains="east").exists()


def test_a_request_is_decided_once_and_a_rejection_says_why(shop, orders, lab, browse):
    asked = requests.ask(lab.user, Want(orders, Action.READ), "Churn", None)
    client, decide = browse(shop.user), reverse("permission_decide", args=[asked.pk])
    assert "Say why" in client.post(decide, {"reject": "yes"}).text
    assert "today or a later day" in client.post(decide, {"until": "2001-01-01"}).text
    client.post(decide, {"reject": "yes", "answer": "Ask legal", "until": "nonsense"})
    assert "rejected meanwhile" in client.post(decide, {"answer": ""}).text
    assert "Ask legal" in browse(lab.user).get("/permissions/requests/").text
    assert access.limits_on(lab.user, orders) is None


def test_one_asks_only_for_ones_own_accounts_and_for_what_a_page_has_named(
    shop, orders, lab, visitor, browse
):
    url, client = request_url([Want(orders, Action.READ)]), browse(visitor)
    for account in (lab.project.service_account, shop.project.service_account, lab.user):
        client.post(url, {"want0-accounts": account.pk, "reason": "x"})
    assert not AccessRequest.objects.exists()
    assert client.get(url[:-1]).status_code == 404


def test_an_approval_does_not_shorten_a_grant_that_gives_more(shop, orders, lab):
    access.grant(shop.user, orders, lab.user, Action.READ)
    asked = requests.ask(lab.user, Want(orders, Action.READ), "Churn", None)
    requests.approve(shop.user, asked, EAST, shop.project.today() + timedelta(1))
    held = access.grant_to(lab.user, orders, Action.READ)
    assert (held.limits, held.expires_at) == (WHOLE, None)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (IN_EAST | {"value": "${area}"}, "plain values"),
        ({"field": "amount", "op": "eq", "value": "many"}, "Mend the marked conditions"),
        (IN_EAST, "may now read part of"),
    ],
)
def test_limits_are_set_on_the_grants_tab_whose_conditions_others_do_not_see(
    shop, orders, outsider, visitor, browse, rows, said
):
    posted = {"user": outsider.pk, "action": "read", "columns": ["amount"], "rows": json.dumps(rows)}
    assert said in browse(shop.user).post(orders.url("dataset_grants"), posted, follow=True).text
    assert access.limits_on(outsider, orders) == (EAST & Limits.of(["amount"]) if rows == IN_EAST else None)
    assert "east" not in browse(visitor).get(orders.url("dataset_grants")).text
    assert browse(visitor).post(orders.url("dataset_grants"), {"discoverable": "no"}).status_code == 403


def test_a_discoverable_table_shows_its_fields_and_nothing_else(shop, orders, lab, browse):
    shop.load(code="private")
    lab.publish(SCRIPT | {"sql": "SELECT 1"})
    subject(lab, canvas(source="shop.orders"))
    client = browse(lab.user)
    page = client.get(orders.get_absolute_url()).text
    assert ("region" in page, "east" in page, "Request Permission" in page) == (True, False, True)
    for view in ("fields", "lineage", "jobs", "grants", "versions", "values", "profile"):
        assert client.get(orders.url(f"dataset_{view}")).status_code == 404
    pickers = [lab.job("script").url("sql_edit"), lab.job("clean").url("canvas_edit")]
    for url in (*pickers, "/permissions/available/"):
        text = client.get(url).text
        assert ("/permissions/requests/new/" in text, "private" in text) == (True, False), url
    assert "Physical table" in checked(lab).lines[0].cells
    with pytest.raises(CheckFailed, match=r"There is no dataset shop\.private") as stopped:
        lab.publish(SCRIPT | {"sql": "SELECT * FROM shop.private"})
    assert stopped.value.check == "Object Check"


def test_each_kind_asks_for_the_fields_that_it_refers_to(shop, orders, lab):
    totals = {"id": "few", "op": "sql", "sql": "SELECT sum(amount) AS total FROM raw"}
    assert wanted(checked(lab, activity(source="shop.orders")))[0].columns == ["customer", "day", "amount"]
    assert wanted(checked(lab, canvas(totals, source="shop.orders")))[0].columns == ["amount"]
    access.grant(shop.user, orders, lab.user, Action.READ, Limits.of(["amount"]))
    lab.publish(canvas(totals, source="shop.orders"))
    assert wanted(checked(lab, workflow(daily())))[0].columns == ["day", "amount"]


@pytest.mark.parametrize(
    ("person", "account", "status", "verdict"),
    [
        (EAST, WHOLE, "Failed", "Failed"),
        (EAST, EAST, "Success", "Success"),
        (WHOLE, EAST, "Success with threat", "Warning"),
    ],
)
def test_the_row_level_status_in_a_development_twin(shop, orders, lab, person, account, status, verdict):
    twin = Workshop(services.create_twin(lab.user, lab.project), lab.user, lab.folder)
    access.grant(shop.user, orders, lab.user, Action.READ, person)
    access.grant(shop.user, orders, lab.project.service_account, Action.READ, account)
    report = checked(twin)
    assert (report.columns[3], report.lines[0].cells[3]) == ("Row-level permission status", status)
    assert (report.verdict, bool(report.remedy)) == (verdict, status != "Success")


def test_releases_offer_a_job_again_once_its_row_grants_have_changed(shop, orders, lab):
    twin = Workshop(services.create_twin(lab.user, lab.project), lab.user, lab.folder)
    for account in (lab.user, lab.project.service_account):
        access.grant(shop.user, orders, account, Action.READ)
    revision = twin.publish(SCRIPT).published
    releases.release(lab.user, lab.project, [revision.pk])
    access.grant(shop.user, orders, lab.project.service_account, Action.READ, EAST)
    assert "Publish it again under Releases" in lab.run("script").error
    assert [each.type for each in releases.pending(lab.project)] == ["Row grants changed"]
    releases.release(lab.user, lab.project, [revision.pk])
    assert (lab.run("script").state, releases.pending(lab.project)) == ("succeeded", [])


def test_a_restricted_parameter_is_neither_shown_nor_used_without_a_grant(shop, administrator, browse):
    shop.load()
    browse(administrator).post("/parameters/new/", {"name": "floor", "value": "424242", "restricted": "on"})
    parameter, client = GlobalParameter.objects.get(), browse(shop.user)
    script = SCRIPT | {"sql": "SELECT count(*) FROM orders WHERE amount > ${floor}"}
    assert variables.check(subject(shop, script)).lines[0].cells == ["${floor}", "Global", "Restricted"]
    asked = {"definition": script, "business_date": "2024-03-10", "typed": "${floor}"}
    picker = client.post(shop.job("script").url("sql_macros"), asked, content_type="application/json").text
    assert ("restricted" in picker, "424242" in picker + client.get("/parameters/").text) == (True, False)
    assert "${floor}" not in client.get("/parameters/?q=4242").text
    report = checked(shop, script)
    assert report.lines[1].cells[:2] == ["${floor}", "Global parameter"]
    asked = requests.ask(shop.user, wanted(report)[0], "Limits", None)
    assert not requests.decidable_by(shop.user)
    requests.approve(administrator, asked, WHOLE, None)
    assert "424242" in client.get("/parameters/").text
    shop.publish(script)
    assert (run := shop.run("script")).state == "succeeded"
    for account in (shop.user, shop.project.service_account):
        browse(administrator).post(f"/parameters/{parameter.pk}/grants/", {"revoke": f"{account.pk}:read"})
    assert "restricted global parameter" in shop.run("script").error
    assert not runs.may_read_log(shop.user, run)
