"""Every route inside a project, as each member of the cast."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from scheduling import backfills, jobs
from scheduling.models import Backfill
from scheduling.submitting import reviews
from tests.workshop import DAY, ORDERS, activity, audience, canvas, daily, definition, entity, tag, workflow
from workbench import urls
from workbench.catalog import lookups, uploads
from workbench.catalog.checks.definitions import RuleDefinition
from workbench.catalog.checks.rules import save_rule
from workbench.catalog.orders import LoadOrder

MARKER = "987654"
TABLE, JOB, CANVAS = {"code": "orders"}, {"code": "activity"}, {"code": "clean"}
FLOW, SCRIPT = {"code": "nightly"}, {"code": "script"}
PARTS = ("template", "function", "resource")
PART_PAGES = {"s": "visitor", "": "visitor", "_new": "teammate", "_edit": "teammate", "_details": "teammate"}
# The least of the cast that may use a route, and the route's own keys.
PAGES = {
    "project": ("visitor", {}),
    "members": ("visitor", {}),
    "standards": ("visitor", {}),
    "api_keys": ("visitor", {}),
    "api_key_new": ("visitor", {}),
    "project_settings": ("owner", {}),
    "audit_trail": ("owner", {}),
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
}
EXCHANGES = {
    "sql_function_try": ("teammate", {"code": "a_function"}),
    **{
        f"sql_{kind}_{name}": ("teammate", {"code": f"a_{kind}"})
        for kind in PARTS
        for name in ("draft", "publish", "format")
    },
    "canvas_preview": ("visitor", CANVAS | {"part": "rows"}),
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
ROUTES = PAGES | ACTIONS | EXCHANGES
PRIVATE = (
    "upload",
    "upload_discard",
    "export",
    "export_file",
    "canvas_long_preview",
    "workflow_trial",
    "sql_trial",
    "submission",
    "submission_step",
    "effect",
    "long_effect",
    "api_key_revoke",
)
CAST = ("visitor", "teammate", "owner")


@pytest.fixture
def address(shop):
    """Builds a project whose names are all hostile, and whose rows hold the marker."""
    hostile = "<script>x</script>"
    table = shop.load(ORDERS.replace(",11,", f",{MARKER},").replace("east", hostile), name=hostile)
    shop.publish(activity(name=hostile, description=hostile))
    shop.publish(tag(name=hostile))
    shop.publish(entity(name=hostile))
    shop.publish(audience(name=hostile))
    shop.publish(canvas(name=hostile, notes=[{"id": "note", "text": f"</script>{hostile}"}]))
    shop.publish(
        {
            "kind": "sql",
            "code": "script",
            "name": hostile,
            "sql": f"SELECT '</script>{hostile}' FROM orders",
            "parameters": {"p": hostile},
        }
    )
    for kind in PARTS:
        sql = f"{'SELECT ' * (kind != 'function')}'</script>{hostile}'"
        shop.publish({"kind": kind, "code": f"a_{kind}", "name": hostile, "sql": sql})
    outside = {"connection": "crm", "schema": hostile, "name": hostile}
    synced = {
        "kind": "sync",
        "code": "synced",
        "name": hostile,
        "table": outside,
        "columns": {hostile: "text"},
    }
    jobs.save_draft(shop.user, shop.project, definition(synced), jobs.NEW)
    shop.publish(
        {"kind": "delivery", "code": "sent", "name": hostile, "source": "orders", "email": ["owner"]}
    )
    fetch = {"kind": "folder_load", "code": "fetch", "name": hostile, "folder": "inbox", "table": "orders"}
    jobs.save_draft(shop.user, shop.project, definition(fetch | {"pattern": "<script>x"}), jobs.NEW)
    filed = {"kind": "logical", "section": "retail", "subject_area": "sales", "type": "fact"}
    shop.publish(
        filed | {"code": "facts", "name": hostile, "source": "orders", "fields": {"amount": hostile}}
    )
    plans = {"kind": "lookup", "code": "plans", "name": hostile, "type": "integer", "codes": {1: hostile}}
    lookups.save_lookup(shop.user, shop.project, lookups.LookupDefinition.parse(plans))
    known = {"run_id": shop.run().pk, "version_id": table.versions.get().pk, "user_id": shop.user.pk}

    rule = RuleDefinition.parse({"check": "allowed_values", "field": "region", "values": [hostile]})
    known["rule_id"] = save_rule(shop.user, table, rule).pk
    shop.run("buyers")
    known["canvas_run"] = shop.run("clean").pk
    shop.publish(canvas(code="copy", into="copied", name=hostile))
    shop.publish(workflow(daily(etl="copy", name=hostile, description=f"</script>{hostile}"), name=hostile))
    known["workflow_run"], known["write"] = (
        shop.run("nightly").pk,
        shop.dataset("history").versions.latest("pk").pk,
    )
    steps = backfills.plan(shop.user, shop.job(), DAY, DAY, downstream=False)
    known["backfill_id"] = backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL).pk

    known["review_id"] = reviews.ask(
        shop.submit(canvas(name=hostile, description=hostile), ask=True), [""]
    ).pk

    def address(name, keys):
        filled = {key: known.get(value or key, value) for key, value in keys.items()}
        return reverse(
            name,
            kwargs={"project": "shop", **filled},
            query={"field": "amount", "type": "integer", "number": 1, "id": 2, "why": "spend"},
        )

    return address


def test_every_route_has_a_rule():
    def names(routes):
        return {
            name
            for each in routes
            for name in (names(each.url_patterns) if hasattr(each, "url_patterns") else [each.name])
        }

    assert names(urls.inside_project) == {*ROUTES, *PRIVATE}


@pytest.mark.parametrize("who", ["outsider", *CAST])
def test_each_route_answers_as_its_rule_says(address, browse, request, who):
    client, answers, expected = browse(request.getfixturevalue(who)), {}, {}
    for name, (least, keys) in ROUTES.items():
        page = (client.get if name in PAGES else client.post)(address(name, keys))
        text = page.getvalue().decode()
        answers[name] = page.status_code
        # An exchange that is let in finds that nothing was posted.
        success = 200 if name in PAGES else 302 if name in ACTIONS else 400
        expected[name] = (
            404 if who == "outsider" else success if CAST.index(who) >= CAST.index(least) else 403
        )
        assert who in ("teammate", "owner") or MARKER not in text.replace(",", ""), name
        assert "html" not in page["Content-Type"] or "<script>x" not in text, name
    assert answers == expected


def test_the_marker_does_show_to_those_who_may_read(address, browse, teammate):
    for name in (
        "dataset",
        "dataset_profile",
        "dataset_values",
        "dataset_download",
        "offline_dataset",
        "tag",
    ):
        assert MARKER in browse(teammate).get(address(name, PAGES[name][1])).getvalue().decode().replace(
            ",", ""
        )


def test_signed_out_every_route_leads_to_the_password_form(address, client):
    addresses = [address(name, keys) for name, (_, keys) in ROUTES.items()]
    for each in [*addresses, "/", "/search/", "/projects/", "/projects/new/", "/password/"]:
        assert client.get(each).url.startswith("/sign-in/"), each
    assert client.get(addresses[0], headers={"HX-Request": "true"})["HX-Redirect"].startswith("/sign-in/")


def test_an_upload_is_its_uploaders_alone(shop, teammate, browse):
    upload = uploads.receive(teammate, shop.project, SimpleUploadedFile("a.csv", b"a\n1\n"), LoadOrder())
    for name in PRIVATE[:2]:
        assert browse(shop.user).post(reverse(name, args=["shop", upload.pk])).status_code == 404


def test_search_finds_only_what_one_may_view(address, browse, visitor, outsider):
    assert "/p/shop/offline-datasets/activity/" in browse(visitor).get("/search/?q=activ").text
    assert "/p/shop/" not in browse(outsider).get("/search/?q=activ").text


def test_a_post_without_its_token_is_refused(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    assert client.post("/projects/new/", {"name": "x", "code": "x", "timezone": "UTC"}).status_code == 403


def test_pages_allow_no_other_origin_and_no_inline_script(db, client):
    policy = client.get("/sign-in/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy.split("; ")
    assert "script-src" not in policy
    assert client.get("/sign-in/", headers={"Host": "rebound.example"}).status_code == 400


@pytest.mark.parametrize(
    "name", ["datasets", "offline_datasets", "canvases", "sql_nodes", "workflows", "tags", "runs", "project"]
)
def test_a_longer_list_costs_no_more_queries(address, shop, browse, django_assert_max_num_queries, name):
    client = browse(shop.user)
    client.get(address(name, {}))
    with django_assert_max_num_queries(40) as few:
        client.get(address(name, {}))
    allowed = len(few)
    for code in ("b", "c", "d"):
        shop.publish(activity(code=code))
        shop.publish(tag(code=f"{code}_tag", dataset=code))
        shop.publish(canvas(code=f"{code}_etl", into=f"{code}_out"))
        shop.publish({"kind": "sql", "code": f"{code}_sql", "sql": "SELECT 1"})
        shop.queue(code)
    with django_assert_max_num_queries(allowed):
        client.get(address(name, {}))
