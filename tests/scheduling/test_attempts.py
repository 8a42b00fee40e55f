"""What one attempt leaves to the next: its hold, its inputs and its log."""

import pytest

from scheduling import actions, runs
from scheduling.models import Run
from scheduling.staleness import watching
from scheduling.staleness.models import Mark
from tests.workshop import activity, canvas, daily, workflow

AT_ONE = {"at": "01:00"}
UP_TO_THE_NINTH = "customer,day,amount\n" + "".join(f"1,2024-03-0{day},1\n" for day in range(1, 10))


@pytest.fixture
def held(nights, shop):
    shop.load(UP_TO_THE_NINTH)
    shop.publish(activity(schedule=AT_ONE))
    nights.at("11T01:00")
    return Run.objects.exclude(hold="").get()


def test_publishing_looks_at_a_hold_anew(nights, shop, held):
    shop.publish(activity(schedule=AT_ONE, data={"wait_for_day": False}))
    nights.at("11T01:01")
    assert nights.states("activity") == ["succeeded"]


def test_only_the_hold_that_was_shown_is_waived(nights, shop, held, browse):
    def press(**button):
        browse(shop.user).post(f"{held.get_absolute_url()}resume/", button)
        nights.work()
        return Run.objects.values_list("state", "attempt").get()

    assert press() == ("waiting", 1)
    actions.pause(shop.user, held)
    assert press() == ("waiting", 2)
    assert press(hold=1) == ("waiting", 2)
    assert 'name="hold" value="2">Go on without' in browse(shop.user).get(held.get_absolute_url()).text
    assert press(hold=2) == ("succeeded", 3)


def test_a_retry_is_not_stale_for_what_the_failed_attempt_read(nights, shop):
    shop.load("customer,day,amount\n1,20240309,1\n1,20241399,1\n")
    date = {"field": "day", "format": "yyyymmdd"}
    shop.publish(activity(date=date, schedule={"at": "13:00"}, running={"retries": 1}))
    nights.at("10T13:00")
    mended = shop.load("customer,day,amount\n1,20240309,7\n").versions.latest("pk")
    nights.at("10T13:05")
    watching.examine(watching.position().turn)
    assert (Run.objects.get(state="succeeded").inputs.get().version, Mark.objects.count()) == (mended, 0)


def test_pointing_a_job_at_an_open_source_does_not_open_its_old_log(nights, shop, teammate):
    shop.elsewhere(shop.user, "secret").load(UP_TO_THE_NINTH, code="payroll")
    shop.publish(activity(source="secret.payroll", schedule=AT_ONE))
    nights.at("11T01:00")
    shop.publish(activity(schedule=AT_ONE))
    assert not runs.may_read_log(teammate, Run.objects.get())
    nights.at("11T01:01")
    run = Run.objects.get(state="succeeded")
    assert (runs.may_read_log(teammate, run), runs.may_read_log(shop.user, run)) == (False, True)


def test_nor_does_it_open_those_of_a_workflow_and_its_nodes(nights, shop, teammate):
    shop.elsewhere(shop.user, "secret").load(code="payroll")
    shop.publish(canvas())
    shop.publish(workflow(daily(inputs={"raw": {"dataset": "secret.payroll"}}, outputs={"out": "own"})))
    run = shop.run("nightly")
    shop.publish(workflow())
    assert [runs.may_read_log(teammate, each) for each in (run, run.children.get())] == [False, False]
    assert runs.may_read_log(teammate, shop.run("nightly"))
