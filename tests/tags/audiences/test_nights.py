import pytest

from scheduling.attempts import Attempt
from tests.scheduling.nights import Nights, march
from tests.tags.support import ORDERS, TIER, apply, when
from tests.workshop import activity, audience, tag

BOTH = {"all": [when("tier", "eq", "vip"), when("slow", "gt", 0)]}


@pytest.fixture
def nights(shop, time_machine):
    """It is noon on Sunday 2024-03-10. One dataset runs nightly, and the other later on Mondays."""
    nights = Nights(time_machine)
    nights.move_to("10T12:00")
    shop.load(ORDERS)
    weekly = activity(code="weekly", schedule={"at": "03:00", "weekdays": [1]})
    apply(
        shop,
        activity(schedule={"at": "02:00"}),
        weekly,
        tag(),
        tag(code="slow", dataset="weekly"),
        TIER,
        audience(when=BOTH),
    )
    return nights


def test_a_nightly_audience_over_a_nightly_tag_and_a_weekly_one_runs_once_on_all_seven_nights(nights, shop):
    for day in range(11, 18):
        for time in ("02:00", "02:01", "03:00", "03:01"):
            nights.at(f"{day}T{time}")
    assert nights.states("buyers") == nights.states("tier") == ["succeeded"] * 7
    assert (nights.states("spend"), shop.rows("buyers", march(10))) == ([], [(1,)])
    assert "6 days older" in nights.log("buyers")


def test_a_run_that_has_begun_is_not_repeated_for_the_commit_that_started_it(nights):
    for time in ("02:00", "02:01"):
        nights.at(f"11T{time}")
    nights.tick("11T03:00")
    Attempt.claim(nights.last("weekly").pk).execute()
    attempt = Attempt.claim(nights.last("buyers").pk)
    nights.tick()
    attempt.execute()
    nights.at("11T03:01")
    assert nights.states("buyers") == ["succeeded"]


def test_a_rerun_upstream_is_followed_and_a_schedule_of_its_own_is_kept(nights, shop):
    shop.publish(audience(code="timed", schedule={"at": "05:00"}))
    for time in ("02:00", "02:01", "03:00", "03:01"):
        nights.at(f"11T{time}")
    shop.load(ORDERS + "2,2024-03-10,900,tea\n")
    shop.run(day=march(10))
    nights.at("11T04:00")
    nights.at("11T04:01")
    assert (shop.rows("buyers"), nights.states("timed")) == ([(1,), (2,)], [])
    nights.at("11T05:00")
    assert nights.states("timed") == ["succeeded"]
