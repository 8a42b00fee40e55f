import html
import json
import re

import pytest

from scheduling import jobs
from scheduling.configuring.typed import UNNAMED
from tags.offline.editors.form import FormEditor
from tests.tags.offline.test_editing import EDIT, FORM, NEW
from tests.workshop import activity, canvas, definition, tag

TAB = "/p/shop/jobs/activity/schedule/"
HOLIDAY = {"name": "Off", "when": {"field": "holiday", "op": "eq", "value": True}, "type": "paused"}
EVERYTHING = {
    "schedule": {
        "at": "01:30",
        "every": {"minutes": 45},
        "days": [31, "last", 2],
        "start": "2024-01-01",
        "end": "2044-01-01",
        "latest_only": True,
        "conditions": [
            HOLIDAY | {"calendar": "US"},
            {
                "when": {"any": [{"field": "label", "op": "contains", "value": 2**53 + 1}]},
                "calendar": "US",
                "type": "dry_run",
            },
        ],
    },
    "depends": [{"job": "shop.other", "cycle": 3, "policy": "last", "enabled": False}],
    "running": {"retries": 2, "timeout": 60},
    "data": {"wait_for_day": False, "repair": "automatic"},
    "alerts": {"late_minutes": None, "deadline": "07:00", "notify": ["owner"], "email": False},
}


@pytest.fixture(autouse=True)
def jobs_to_configure(shop):
    shop.load()
    shop.publish(activity(code="other"))


def shown(page):
    """What a browser would post back, with every number a double."""
    values = {name: page.context["form"][name].value() for name in page.context["form"].fields}
    return values | {"operations": json.dumps(json.loads(values["operations"], parse_int=_as_double))}


def _as_double(digits):
    return int(float(digits))


def config(page):
    return json.loads(html.unescape(re.search('<tl-operations data-config="(.*?)"', page.text)[1]))


def save(client, update="periodic", **operations):
    values = shown(client.get(TAB))
    typed = json.dumps(json.loads(values["operations"]) | operations)
    return client.post(TAB, values | {"update": update, "operations": typed})


def test_the_tab_saves_unchanged_whatever_a_file_stated(shop, browse):
    shop.publish(activity(**EVERYTHING))
    client = browse(shop.user)
    assert client.post(TAB, shown(client.get(TAB))).status_code == 302
    assert shop.job().published.number == 1


@pytest.mark.parametrize("left_out", [(), ("operations", "update")])
def test_the_dataset_form_saves_unchanged_whatever_a_file_stated(shop, browse, left_out):
    job = shop.publish(activity(**EVERYTHING))
    values = FormEditor.values_of(shop.user, shop.project, job) | {"action": "publish"}
    posted = {name: value for name, value in values.items() if value is not None and name not in left_out}
    assert browse(shop.user).post(EDIT, posted).status_code == 302
    assert shop.job().published.number == 1


def test_the_canvas_dialog_hands_back_every_key_and_clears_those_at_their_default(shop, browse):
    job, client = shop.publish(canvas(**EVERYTHING)), browse(shop.user, htmx=True)
    values = shown(client.get(job.url("canvas_details")))

    def header(**changes):
        answer = client.post(job.url("canvas_details"), values | changes).text
        return json.loads(html.unescape(re.search('data-detail="(.*?)"', answer)[1]))

    assert definition(job.published.data | header() | {"name": ""}) == job.published.definition
    cleared = definition(job.published.data | header(update="manual", operations="{}"))
    assert not cleared.dump().keys() & EVERYTHING.keys()


def test_a_new_dataset_can_depend_on_its_own_previous_cycle(shop, browse):
    typed = json.dumps({"schedule": {"at": "03:00"}, "depends": [{"job": UNNAMED, "cycle": "previous"}]})
    browse(shop.user).post(NEW, FORM | {"update": "periodic", "operations": typed, "action": "publish"})
    assert shop.job().dependencies.get().is_own_previous


@pytest.mark.parametrize(
    ("operations", "place", "message"),
    [
        ({"schedule": {"at": ""}}, "schedule.at", "Choose the time of day."),
        ({"schedule": {"at": "02:00", "weekdays": []}}, "schedule.weekdays", "at least one day"),
        ({"schedule": {"cron": "61 * * * *"}}, "schedule.cron", "from 0 to 59"),
        ({"schedule": {"on_data": True, "conditions": [HOLIDAY]}}, "schedule.conditions.0.calendar", "need"),
        (
            {"schedule": {"on_data": True, "conditions": [{"type": "paused"}]}},
            "schedule.conditions.0.when",
            "Say",
        ),
        ({"depends": [{"job": "gone"}]}, "depends.0.job", "no job shop.gone"),
        ({"depends": [{"job": "activity"}]}, "depends", "shop.activity → shop.activity"),
        ({"running": {"timeout": 10**9}}, "running.timeout", "at most"),
    ],
)
def test_a_refusal_names_its_control_and_keeps_what_was_typed(shop, browse, operations, place, message):
    shop.publish(activity())
    page = save(browse(shop.user), **operations)
    [finding] = config(page)["findings"]
    assert ".".join(map(str, finding["place"])) == place
    assert message in finding["message"]
    assert json.loads(shown(page)["operations"]).items() >= operations.items()
    assert shop.job().published.number == 1


@pytest.mark.parametrize("text", ["[", "[]", '{"schedule": 3, "depends": 4}'])
def test_settings_that_are_not_readable_are_refused(shop, browse, text):
    job = shop.publish(activity())
    page = browse(shop.user).post(TAB, {"update": "periodic", "operations": text, "stamp": job.stamp})
    assert list(page.context["form"].errors) == ["operations"]


def test_the_tab_publishes_only_its_keys_and_carries_them_into_the_draft(shop, browse):
    job = shop.publish(activity())
    drafted = definition(activity(description="Drafted", running={"retries": 3}))
    jobs.save_draft(shop.user, shop.project, drafted, job.stamp)
    save(browse(shop.user), schedule={"at": "04:00"})
    job = shop.job()
    assert job.published.data == job.revisions.get(number=1).data | {"schedule": {"at": "04:00"}}
    assert job.draft.data == drafted.dump() | {"schedule": {"at": "04:00"}}
    assert job.draft.base == job.published


def test_the_tab_of_an_unpublished_job_saves_its_draft(shop, browse):
    jobs.save_draft(shop.user, shop.project, definition(activity()), jobs.NEW)
    save(browse(shop.user), schedule={"at": "04:00"})
    assert (shop.job().published, shop.job().draft.definition.schedule.at) == (None, "04:00")


def test_the_tab_does_not_overwrite_a_change_made_meanwhile(shop, browse, teammate):
    shop.publish(activity())
    values = shown(browse(shop.user).get(TAB))
    save(browse(teammate), schedule={"at": "04:00"})
    assert "teammate changed" in browse(shop.user).post(TAB, values).text
    assert shop.job().published.definition.schedule.at == "04:00"


def test_a_visitor_sees_the_tab_and_cannot_save_it(shop, browse, visitor):
    shop.publish(activity())
    assert "Save and Publish" not in browse(visitor).get(TAB).text
    assert save(browse(visitor)).status_code == 403


def test_a_job_with_no_runs_of_its_own_has_no_tab(shop, browse):
    assert browse(shop.user).get(shop.publish(tag(dataset="other")).url("job_operations")).status_code == 404


def test_the_form_shows_automatic_dependencies_from_the_start(shop, browse):
    shop.publish(canvas())
    drawn = config(browse(shop.user).get(NEW, {"source": "sales"}))
    assert drawn["survey"]["parsed"] == [{"job": "clean", "cycle": "current"}]
