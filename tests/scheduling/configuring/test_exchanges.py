import pytest

from scheduling import jobs
from tests.workshop import activity, canvas, definition, tag
from workbench.projects import access, services
from workbench.projects.access import Action
from workbench.projects.models import Role

HOLIDAY = {
    "name": "Off",
    "when": {"field": "holiday", "op": "eq", "value": "true"},
    "calendar": "US",
    "type": "paused",
}


@pytest.fixture
def ask(shop, browse):
    shop.load()

    def ask(what, user=shop.user, job=None, **question):
        url = f"/p/shop/configuring/{what}/" + (f"?job={job}" if job else "")
        return browse(user).post(url, question, content_type="application/json").json()

    return ask


def test_a_cron_is_told_in_words_or_refused_with_its_cause(ask):
    assert ask("words", schedule={"cron": "30 2 * * 1"})["words"].startswith("At 02:30 on Monday. Next: ")
    assert "five parts" in ask("words", schedule={"cron": "30 2"})["findings"][0]["message"]


@pytest.mark.parametrize(("by_run_date", "paused"), [(False, "2024-07-04"), (True, "2024-07-05")])
def test_the_plan_shows_a_month_by_either_date(ask, by_run_date, paused):
    schedule = {"every": {"hours": 12}, "conditions": [HOLIDAY]}
    days = ask("plan", schedule=schedule, month="2024-07-20", by_run_date=by_run_date)["days"]
    [off] = [day for day in days if day["type"] == "paused"]
    assert len(days) == 31
    assert (off["date"], off["times"], off["conditionName"]) == (paused, ["00:00", "12:00"], "Off")
    assert off["condition"] == "it is a holiday in US"


def test_the_plan_has_nothing_outside_the_start_and_end(ask):
    schedule = {"at": "02:00", "start": "2024-07-02", "end": "2024-07-03"}
    days = ask("plan", schedule=schedule, month="2024-07-01")["days"]
    assert [day["date"] for day in days if "type" in day] == ["2024-07-02", "2024-07-03"]


def test_the_plan_shows_that_a_calendar_does_not_cover_a_date(ask):
    days = ask("plan", schedule={"at": "02:00", "conditions": [HOLIDAY]}, month="2900-01-01")["days"]
    assert "“Off” cannot be tested" in days[0]["error"]


def test_a_month_at_the_end_of_time_is_refused(ask):
    assert "month" in ask("plan", schedule={"at": "02:00"}, month="9999-12-01")["error"]


def test_a_loop_is_told_with_its_path_before_it_is_saved(ask, shop):
    shop.publish(canvas())
    shop.publish(activity(source="sales"))

    def findings(**depends):
        return ask("dependencies", job="clean", kind="etl", inputs=["orders"], depends=[depends])["findings"]

    assert "shop.clean → shop.activity → shop.clean" in findings(job="activity")[0]["message"]
    assert findings(job="activity", cycle="previous") == findings(job="clean", cycle="previous") == []


def test_an_upstream_that_one_may_not_see_is_counted_and_not_named(ask, shop, visitor):
    far = shop.elsewhere(shop.user, "far")
    far.load()
    far.publish(canvas())
    shop.publish(activity(source="far.sales"))
    question = {"job": "activity", "kind": "dataset", "inputs": ["far.sales"], "depends": []}
    assert ask("dependencies", **question)["parsed"] == [{"job": "far.clean", "cycle": "current"}]
    assert ask("dependencies", visitor, **question) == {"parsed": [], "hidden": 1, "jobs": {}, "findings": []}


def test_only_published_jobs_with_runs_that_one_may_view_are_offered(ask, shop, teammate):
    shop.publish(activity())
    shop.publish(tag())
    jobs.save_draft(shop.user, shop.project, definition(activity(code="drafted")), jobs.NEW)
    far = shop.elsewhere(shop.user, "far")
    far.load()
    far.publish(canvas())

    def offered(text):
        return [(offer["value"], offer["job"]) for offer in ask("offers", teammate, text=text)["offers"]]

    assert offered("") == [("shop.activity", "activity")]
    services.set_role(shop.user, far.project, teammate, Role.VISITOR)
    assert offered("clea") == [("far.clean", "far.clean")]
    assert offered("far.sales") == [("far.sales", "far.clean")]


def test_a_grant_on_a_job_is_enough_to_see_its_plan(ask, shop, outsider):
    access.grant(shop.user, shop.publish(activity()), outsider, Action.VIEW)
    assert ask("plan", outsider, "activity", schedule={"at": "02:00"})["days"]


def having(field, value):
    when = {"all": [{"field": field, "op": "eq", "value": value}]}
    return {"at": "02:00", "conditions": [HOLIDAY | {"when": when}]}


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        (having("weekday", 0), "A weekday is from 1 for Monday to 7 for Sunday, not 0."),
        (having("month", "13"), "A month is from 1 to 12, not 13."),
        (having("day", 32), "from 1 to 31, not 32."),
        (having("label", "Xmas"), "US has no label “Xmas”. It has “Christmas Day”"),
        ({"cron": "0 25 * * *"}, "the hour is from 0 to 23."),
        ({"cron": "0 2 * * 9"}, "the weekday is from 0 to 7"),
        ({"every": {"hours": 24}}, "choose Daily"),
        ({"every": {"hours": 0}}, "Enter 1 or more."),
        ({"every": {"minutes": 721}}, "Enter at most 720."),
        ({"every": {"minutes": 1.5}}, "Enter a whole number."),
    ],
)
def test_an_impossible_value_is_refused_with_what_is_allowed(ask, schedule, message):
    assert message in ask("plan", schedule=schedule, month="2024-07-01")["findings"][0]["message"]


def test_a_label_that_comes_only_in_some_years_is_taken(ask):
    assert "days" in ask("plan", schedule=having("label", "Christmas Day (observed)"), month="2024-07-01")
