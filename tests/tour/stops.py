"""Where the tour goes: every route that shows something, and some states that take a click to reach."""

from typing import NamedTuple

from django.urls import get_resolver, reverse

from tests.test_every_page import API, POSTED, PRIVATE, ROUTES, in_project, patterns

NOTHING_TO_SEE = {
    *POSTED,
    *API,
    # Files and data
    *(
        "dataset_download",
        "export_file",
        "audience_export",
        "calendar_export",
        "script_catalogue",
        "api:openapi-json",
    ),
    *("dataset_values", "logical_values", "calendar_choices", "calendar_labels", "api:api-root"),
    *("canvas_run_steps", "workflow_run_steps", "canvas_long_preview", "sql_trial"),
    # Parts that a page or a scene loads
    *("entity_profile", "tag_trend", "tag_progress", "tag_coverage", "workflow_trial", "dataset_profile"),
    *("run_cause", "run_staleness", "result_staleness", "long_effect", "entity_why", "entity_history"),
    "dataset_jobs",
    # Swagger UI, whose markup is not ours
    "api:openapi-view",
    # Redirects
    *("start", "message", "oidc_start", "oidc_callback", "oidc_connect"),
}
DEMO_CODES = {
    "orders": "orders",
    "activity": "customer_activity",
    "clean": "sales_reports",
    "nightly": "nightly_orders",
    "script": "big_orders_daily",
    "spend": "spend_30d",
    "buyers": "cooling_off",
    "plans": "plans",
    "customer": "customer",
}
"""The demo's counterparts of the world's objects. They have more rows, and names that people would give."""
FULLER_IN_THE_WORLD = {
    *("members", "api_keys", "bin", "reviews", "dataset_grants", "dataset_checks", "entity_types"),
    *("syncs", "delivery_jobs", "folder_loads", "logical_tables"),
    *("sql_templates", "sql_functions", "sql_resources"),
}
SAME = {"login", "password", "password_forgotten", "project_new", "permission_request"}
SAME |= {"lookup_dialog", "parameter_new", "webhook_new", "connection_new", "calendar_new", "lookup_new"}
"""These look alike in an empty home and a full one."""
WHO = {"inbox": "owner", "alerts": "visitor", "my_requests": "teammate", "permissions_to_decide": "owner"}
QUERIES = {
    "search": {"q": "order"},
    "canvas_compare": {"number": 1},
    "lookup_dialog": {"type": "integer"},
    **{f"dataset_{part}": {"field": "amount"} for part in ("note", "id_field")},
}


class Stop(NamedTuple):
    name: str
    url: str
    who: str = "administrator"
    clicks: tuple[str, ...] = ()
    """Selectors and not labels, so that they hold in both languages."""
    until: str = "body"
    behind: str = "/inbox/"
    """The page over which it opens, if it is a dialog."""
    status: int = 200


def routes():
    return [name for name, _ in patterns(get_resolver().url_patterns) if name not in NOTHING_TO_SEE]


def empty(home):
    """Every page that there is before anything has been made."""
    return [_stop(name, "fresh", {}, {}) for name in routes() if not ROUTES[name][1] and name not in SAME]


def full(home):
    stops = []
    for name in routes():
        keys, demo = ROUTES[name][1], home["known"]["demo"]
        in_demo = name not in {*FULLER_IN_THE_WORLD, *PRIVATE} and all(
            (value or key) in {*DEMO_CODES, *demo, "bands"} for key, value in keys.items()
        )
        known = DEMO_CODES | demo if in_demo else home["known"]["shop"]
        filled = {key: known.get(key if value is None else value, value) for key, value in keys.items()}
        query = home["wants"] if name == "permission_request" else QUERIES.get(name, {})
        project = "partner_dev" if name in ("releases", "copy_tables") else "demo" if in_demo else "shop"
        stop = _stop(name, project, filled, query)
        # An editor's dialog needs its styles and scripts.
        if (editor := name.replace("_details", "_edit")) != name and editor in ROUTES:
            stop = stop._replace(behind=_stop(editor, project, filled, {}).url)
        stops.append(stop)
    return stops


def _stop(name, project, keys, query):
    allowed = ROUTES[name][0]
    who = allowed[0] if name in PRIVATE else "anonymous" if allowed == "anonymous" else "administrator"
    keys = keys | ({"project": project} if name in in_project() else {})
    return Stop(
        name, reverse(name, kwargs=keys, query=query), who if project == "fresh" else WHO.get(name, who)
    )
