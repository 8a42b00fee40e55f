"""Jobs that follow their inputs, among those that follow the clock."""

from scheduling import actions
from scheduling.alerts.holdups import held_up_by
from scheduling.operations.simulation import simulate
from scheduling.tasks import tick
from tests.scheduling.nights import march, reader
from tests.scheduling.test_backfills import start
from tests.scheduling.test_dependencies import AT_ONE, AT_TWO, why
from tests.workshop import ORDERS, activity

ON_DATA = {"on_data": True}


def chain(shop, **top):
    shop.publish(activity(schedule=AT_TWO | top))
    shop.publish(reader("middle", "activity", schedule=ON_DATA))
    shop.publish(reader("last", "middle", schedule=AT_ONE))


def test_a_scheduled_job_waits_for_one_that_is_about_to_get_its_data(nights, shop):
    chain(shop)
    nights.at("11T01:00")
    assert "shop.activity for 2024-03-10, which is planned for" in why(shop, nights.last("last"))[0]
    nights.at("11T02:00")
    assert why(shop, nights.last("last")) == [
        "It waits for shop.middle for 2024-03-10, which is about to run."
    ]
    nights.at("11T02:00")
    assert nights.order == [("activity", 10), ("middle", 10), ("last", 10)]


def test_the_simulation_and_the_alerts_see_through_it_too(nights, shop):
    chain(shop, type="paused")
    forecasts = {each.job.code: each for each in simulate(shop.user, shop.project, march(10))}
    assert (forecasts["last"].outcome.label, forecasts["last"].root) == ("Blocked", forecasts["activity"])
    nights.at("11T02:00")
    assert held_up_by(nights.last("activity")) == [nights.last("last")]


def test_its_failure_holds_a_scheduled_job_until_new_data_mends_it(nights, shop):
    shop.publish(activity(schedule=ON_DATA))
    shop.run(day=march(8))
    shop.publish(reader("below", "activity", schedule={"at": "13:00"}))
    shop.load("other\n1\n")
    nights.at("10T12:01")
    nights.at("10T13:00")
    assert why(shop, nights.last("below"))[0] == "It waits for shop.activity for 2024-03-09, which failed."
    shop.load(ORDERS)
    nights.at("10T13:00")
    assert nights.last("below").inputs.get().version.business_date == march(9)


def test_it_can_wait_for_its_own_previous_date(nights, shop):
    shop.publish(activity(schedule=ON_DATA, depends=[{"job": "activity", "cycle": "previous"}]))
    shop.load("other\n1\n")
    nights.at("10T12:01")
    shop.load(ORDERS)
    nights.at("11T12:01")
    assert nights.states("activity") == ["failed", "waiting"]
    actions.rerun(shop.user, shop.job().runs.earliest("pk"))
    nights.work()
    assert nights.order[1:] == [("activity", 9), ("activity", 10)]


def test_a_backfill_that_holds_it_does_not_start_it_again(nights, shop):
    shop.publish(activity())
    shop.publish(reader("below", "activity", schedule=ON_DATA))
    start(shop, "activity", 9, 10, downstream=True)
    nights.work()
    start(shop, "activity", 8, 8)
    nights.work()
    nights.at("10T12:01")
    assert [day for code, day in nights.order if code == "below"] == [9, 10, 8]


def test_a_commit_costs_nothing_for_each_job_that_does_not_read_it(
    nights, shop, django_assert_max_num_queries
):
    def cost(*codes):
        for code in codes:
            shop.publish(activity(code=code, schedule=ON_DATA))
        shop.load(code="unrelated")
        with django_assert_max_num_queries(50) as queries:
            tick()
        return len(queries)

    assert cost("a") == cost("b", "c", "d")
