"""States that no address of the routes' rules gives: an open menu, a chosen node, a refused form."""

from django.urls import reverse

from tags.audiences.sections import SECTIONS
from tags.tagging.editors import FORMS
from tests.tour.stops import Stop


def demo(route, *keys, **query):
    return reverse(route, args=["demo", *keys], query=query)


def clicks(*selectors, until="body"):
    return {"clicks": selectors, "until": until}


def node(id):
    return f'.x6-node[data-cell-id="{id}"] .face'


def scenes(home):
    canvas, form = demo("canvas_edit", "sales_reports"), demo("offline_edit", "customer_activity")
    flow, script = demo("workflow_edit", "nightly_orders"), demo("sql_edit", "big_orders_daily")
    audience, trial, rows = demo("audience", "cooling_off"), "[data-command=trial]", "#shown .rows"
    shop, entity = home["known"]["shop"], demo("entity_search", "customer", id=10007)
    acted = {
        "account_menu": (demo("project"), clicks(".top .menu.end summary")),
        "offline_methods": (demo("offline_datasets"), clicks("[data-opens=new-dataset]")),
        "offline_refused": (demo("offline_new"), clicks("#publish-button", until=".is-invalid")),
        "offline_preview": (form, clicks("#preview-button", until="#preview")),
        "offline_lookup": (form, clicks("[data-do=lookup]:enabled", until="dialog[open]")),
        **{f"canvas_{id}": (canvas, clicks(node(id), until=rows)) for id in ("sold", "daily", "ranked")},
        "canvas_output": (canvas, clicks(node("daily_out"), "[data-tab=profiles]", until="#shown tl-chart")),
        "canvas_keys": (canvas, clicks("[data-opens=shortcuts]")),
        "workflow_trial": (flow, clicks(node("add_day"), trial, until=rows)),
        "sql_trial": (script, clicks(trial, until="#shown .pill")),
        "entity_unfolded": (entity, clicks("main details > summary", until="details[open] .why")),
        "audience_export": (audience, clicks("[data-opens=export]")),
    }
    plain = {
        "tag_rules": demo("tag", "tier"),
        "tag_edit_rules": demo("tag_edit", "tier"),
        **{f"tag_new_{method}": demo("tag_new_method", method) for method in FORMS},
        **{f"audience_{view}": f"{audience}?view={view}" for view in SECTIONS if view != "members"},
        "entity": f"{entity}&why=cooling_off",
        "dataset_checks": demo("dataset_checks", "daily_sales"),
        "run_failed": reverse("run", args=["shop", shop["run_id"]]),
        "run_canvas": demo("run", home["known"]["demo"]["canvas_run"]),
        "run_workflow": demo("run", home["known"]["demo"]["workflow_run"]),
        "project_failed": reverse("project", args=["shop"]),
    }
    return [
        *(Stop(f"{name}.scene", url, **act) for name, (url, act) in acted.items()),
        *(Stop(f"{name}.scene", url) for name, url in plain.items()),
        Stop("missing.scene", demo("tag", "missing"), status=404),
        Stop("forbidden.scene", reverse("audit_trail", args=["shop"]), "visitor", status=403),
    ]
