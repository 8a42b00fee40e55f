import pytest

from scheduling import actions, backfills, deleting, runs
from scheduling.models import Backfill
from scheduling.reasons import reasons
from scheduling.submission import CheckFailed
from tests.scheduling.nights import march, reader
from tests.workshop import ORDERS, activity, canvas, tag
from workbench.engine.errors import UserError

AT_ONE, AT_TWO = {"at": "01:00"}, {"at": "02:00"}
SUNDAY = {"name": "Sunday", "when": {"field": "weekday", "op": "eq", "value": 7}}


def why(shop, run):
    return [reason.text for reason in reasons(shop.user, run)]


def test_a_dependency_is_found_from_lineage_through_a_tag_and_the_dependent_starts_as_it_ends(nights, shop):
    shop.publish(activity(schedule=AT_TWO))
    shop.publish(tag())
    shop.publish(canvas(source="spend", schedule=AT_ONE))
    nights.at("11T01:00")
    assert why(shop, nights.last("clean")) == [
        "It waits for shop.activity for 2024-03-10, which is planned for 2024-03-11 02:00."
    ]
    nights.at("11T02:00")
    assert nights.order == [("activity", 10), ("clean", 10)]


def test_a_paused_upstream_is_named_as_the_root_cause_and_resuming_it_starts_all(nights, shop):
    shop.publish(activity(schedule=AT_ONE | {"conditions": [SUNDAY | {"type": "paused"}]}))
    shop.publish(reader("second", "activity", schedule=AT_TWO))
    shop.publish(reader("third", "second", schedule=AT_TWO))
    nights.at("11T02:00")
    assert why(shop, nights.last("third")) == [
        "It waits for shop.second for 2024-03-10, which is waiting itself.",
        "It waits for shop.activity for 2024-03-10, which is paused.",
        "It is paused by the condition “Sunday”.",
    ]
    actions.resume(shop.user, nights.last("activity"))
    nights.work()
    assert nights.order == [("activity", 10), ("second", 10), ("third", 10)]
    assert "Resumed by owner." in nights.log("activity")


def test_after_a_dry_run_dependents_use_the_latest_earlier_data_and_say_so(nights, shop):
    shop.publish(activity(schedule=AT_TWO | {"conditions": [SUNDAY | {"type": "dry_run"}]}))
    shop.run(day=march(8))
    shop.publish(reader("below", "activity", schedule=AT_ONE))
    nights.at("11T02:00")
    assert (nights.order, nights.last("activity").state) == ([("below", 10)], "succeeded")
    assert "The one used is for 2024-03-08, 2 days older." in nights.log("below")


def test_a_nightly_job_over_a_nightly_and_a_weekly_one_runs_on_all_seven_nights(nights, shop):
    shop.publish(activity(schedule=AT_ONE))
    shop.publish(activity(code="weekly", schedule=AT_ONE | {"weekdays": [1]}))
    inputs = [{"id": code, "op": "input", "dataset": code} for code in ("activity", "weekly")]
    both = {"id": "both", "op": "union", "from": ["activity", "weekly"]}
    shop.publish(
        canvas(
            nodes=[*inputs, both, {"id": "out", "op": "output", "from": ["both"], "dataset": "all"}],
            schedule=AT_TWO,
        )
    )
    for day in range(11, 18):
        nights.at(f"{day}T02:00")
    assert (nights.states("clean"), nights.states("weekly")) == (["succeeded"] * 7, ["succeeded"])


def test_runs_are_joined_by_business_date_and_never_by_when_they_ran(nights, shop):
    shop.publish(activity(schedule=AT_ONE | {"type": "paused"}))
    shop.publish(reader("below", "activity", schedule=AT_TWO))
    nights.at("15T02:00")
    steps = backfills.plan(shop.user, shop.job(), march(10), march(10), downstream=False)
    backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL)
    nights.work()
    assert nights.states("below") == ["succeeded", *["waiting"] * 4]


@pytest.mark.parametrize("mend", [actions.rerun, actions.mark_success])
def test_a_failed_upstream_holds_its_dependents_until_it_is_rerun_or_marked(nights, shop, mend):
    shop.publish(activity(schedule=AT_ONE))
    shop.run(day=march(9))
    shop.publish(reader("below", "activity", schedule=AT_TWO))
    shop.load("other\n1\n")
    nights.at("11T02:00")
    assert "no field" in why(shop, nights.last("below"))[-1]
    shop.load(ORDERS)
    mend(shop.user, nights.last("activity"))
    nights.work()
    assert nights.states("below") == ["succeeded"]


def test_a_dependency_that_is_switched_off_holds_nothing(nights, shop):
    shop.publish(activity(schedule=AT_ONE | {"type": "paused"}))
    shop.run(day=march(9))
    shop.publish(
        reader("below", "activity", schedule=AT_TWO, depends=[{"job": "activity", "enabled": False}])
    )
    nights.at("11T02:00")
    assert nights.states("below") == ["succeeded"]


@pytest.mark.parametrize(
    ("depends", "starts_after"),
    [
        ({"policy": "all"}, "11T18:00"),
        ({"policy": "last"}, "11T18:00"),
        ({"policy": "nearest_later"}, "11T12:00"),
        ({"policy": "nearest_earlier"}, "11T07:00"),
        ({"policy": "first"}, "11T07:00"),
        ({"cycle": "last_24_hours"}, "11T07:00"),
        ({"cycle": "previous"}, "11T07:00"),
    ],
)
def test_the_policy_picks_among_an_upstreams_several_runs_in_another_project(
    nights, shop, depends, starts_after
):
    other = shop.elsewhere(shop.user, "other")
    other.load()
    other.publish(activity(code="often", schedule={"every": {"hours": 6}}))
    shop.publish(activity(schedule={"at": "07:00"}, depends=[{"job": "other.often", **depends}]))
    for moment in ("11T07:00", "11T12:00", "11T18:00"):
        nights.at(moment)
        assert (nights.states("activity") == ["succeeded"]) == (moment >= starts_after)


def test_a_cycle_of_days_before_waits_for_that_date_and_reads_its_result(nights, shop):
    shop.publish(activity(schedule=AT_ONE | {"type": "paused"}))
    shop.run(day=march(8))
    shop.publish(reader("below", "activity", schedule=AT_TWO, depends=[{"job": "activity", "cycle": 2}]))
    nights.at("13T02:00")
    assert nights.states("below")[::2] == ["succeeded", "waiting"]
    assert "for 2024-03-10, which is paused" in why(shop, nights.last("below"))[0]


def test_a_job_can_wait_for_its_own_previous_cycle(nights, shop):
    shop.publish(activity(schedule=AT_ONE, depends=[{"job": "activity", "cycle": "previous"}]))
    shop.load("other\n1\n")
    nights.at("11T01:00")
    shop.load(ORDERS)
    nights.at("13T01:00")
    assert nights.states("activity") == ["failed", "waiting", "waiting"]
    actions.rerun(shop.user, shop.job().runs.earliest("pk"))
    nights.work()
    assert nights.order[1:] == [("activity", day) for day in (10, 11, 12)]


def test_reading_ones_own_output_means_the_previous_cycle(nights, shop):
    shop.build()
    shop.publish(reader("activity", "activity"))
    shop.run(day=march(9 + 1))
    assert "no result for 2024-03-09 or earlier" in nights.last("activity").error
    nights.move_to("12T00:00")
    assert shop.run(day=march(11)).inputs.get().version.business_date == march(10)


@pytest.mark.parametrize(
    ("depends", "message"),
    [
        ([{"job": "third"}], r"shop\.activity → shop\.second → shop\.third → shop\.activity"),
        ([{"job": "activity"}], "its own previous cycle"),
        ([{"job": "nothing"}], "no job shop.nothing"),
        ([{"job": "spend"}], "no runs of its own"),
        ([{"job": "third", "cycle": 1}, {"job": "shop.third", "cycle": 2}], "listed twice"),
    ],
)
def test_a_wrong_dependency_is_refused(nights, shop, depends, message):
    shop.build()
    shop.publish(reader("second", "activity"))
    shop.publish(activity(code="third", depends=[{"job": "second"}]))
    with pytest.raises(CheckFailed, match=message):
        shop.publish(activity(depends=depends))
    shop.publish(activity(depends=[{"job": "third", "cycle": "previous"}]))


def test_a_job_that_another_depends_on_is_not_deleted(nights, shop):
    job = shop.publish(activity())
    shop.publish(activity(code="after", depends=[{"job": "activity"}]))
    with pytest.raises(UserError, match=r"shop\.after depends on it"):
        deleting.delete_job(shop.user, job)


def test_a_run_by_hand_waits_for_nothing_and_fails_if_a_planned_result_is_missing(nights, shop):
    shop.publish(activity(schedule=AT_ONE))
    shop.run(day=march(8))
    below = shop.publish(reader("below", "activity"))
    runs.start_run(shop.user, below, runs.RunOrder(march(9)))
    nights.work()
    assert "shop.activity has no result for 2024-03-09" in nights.last("below").error


def test_an_upstream_in_a_project_that_one_may_not_see_is_not_named(nights, shop, teammate):
    other = shop.elsewhere(shop.user, "other")
    other.load()
    other.publish(activity(code="secret", schedule=AT_TWO))
    shop.publish(activity(schedule=AT_ONE, depends=[{"job": "other.secret"}]))
    nights.at("11T01:00")
    assert why(shop.by(teammate), nights.last("activity")) == ["It waits for a job that you may not see."]


def test_when_dates_are_made_up_a_table_is_read_for_each_before_it_is_overwritten(nights, shop):
    one_day = {"id": "day", "op": "filter", "filter": {"field": "day", "op": "eq", "value": "${bizdate}"}}
    shop.publish(canvas(one_day, schedule=AT_ONE))
    shop.publish(activity(source="sales", schedule=AT_TWO))
    nights.at("12T09:00")
    assert [shop.rows("activity", march(day)) for day in (10, 11)] == [[(2, 11)], [(2, 17)]]


def test_a_job_that_comes_to_write_a_table_is_waited_for_by_its_readers(nights, shop):
    shop.publish(canvas(schedule=AT_TWO))
    shop.run("clean")
    shop.publish(canvas(into="other", schedule=AT_TWO))
    job = shop.publish(activity(source="sales", schedule=AT_ONE))
    assert not job.dependencies.exists()
    writer = shop.publish(canvas(schedule=AT_TWO))
    assert job.dependencies.get().upstream == writer
