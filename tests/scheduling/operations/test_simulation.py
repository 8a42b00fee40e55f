from datetime import date

from scheduling import actions
from scheduling.models import Run
from scheduling.operations.simulation import simulate
from tests.workshop import DAY, activity

ON_THE_TENTH = {"name": "Stocktaking", "when": {"field": "date", "op": "eq", "value": "2024-03-10"}}


def forecasts(shop, day=DAY):
    return {forecast.job.code: forecast for forecast in simulate(shop.user, shop.project, day)}


def outcomes(shop, day=DAY):
    return {code: forecast.outcome.label for code, forecast in forecasts(shop, day).items()}


def test_each_job_has_its_outcome_and_nothing_is_started(shop, schedule):
    schedule("daily"), schedule("dry", type="dry_run"), schedule("fridays", weekdays=[5])
    schedule("ended", end="2024-03-09")
    actions.set_paused(shop.user, schedule("stopped"), True)
    shop.publish(activity(code="by_hand"))
    assert outcomes(shop) == {
        "daily": "Would run",
        "dry": "Dry run",
        "fridays": "Skipped",
        "ended": "Skipped",
        "stopped": "Paused",
        "by_hand": "Not by the clock",
    }
    assert not Run.objects.exists()


def test_a_pause_blocks_all_below_it_and_is_named_as_the_root(shop, schedule, see):
    schedule("top", conditions=[ON_THE_TENTH | {"type": "paused"}])
    schedule("middle", "top"), schedule("bottom", "middle")
    schedule("day_after", {"job": "top", "cycle": "previous"})
    schedule("loose", {"job": "top", "enabled": False})
    assert outcomes(shop) == {
        "top": "Paused",
        "middle": "Blocked",
        "bottom": "Blocked",
        "day_after": "Would run",
        "loose": "Would run",
    }
    assert [code for code, said in outcomes(shop, date(2024, 3, 11)).items() if said != "Would run"] == [
        "day_after"
    ]
    assert forecasts(shop)["bottom"].root.job.code == "top"
    page = see("runs/simulation/?date=2024-03-10&q=bottom&state=blocked")
    assert [forecast.job.code for forecast in page.context["page"]] == ["bottom"]
    assert "paused by the condition “Stocktaking”" in page.text


def test_a_wait_is_handed_down_and_follows_the_policy(shop, schedule):
    schedule("twice", at="01:00", every={"hours": 12})
    schedule("all", "twice"), schedule("first", {"job": "twice", "policy": "first"})
    schedule("below", "all", at="05:00")
    found = forecasts(shop)
    assert found["below"].why == ["It waits for all, which starts at 13:00."]
    assert (found["all"].outcome.label, found["first"].outcome.label) == ("Would wait", "Would run")


def test_nothing_waits_for_an_upstream_that_does_no_work(shop, schedule):
    schedule("dry", at="09:00", type="dry_run"), schedule("fridays", at="09:00", weekdays=[5])
    schedule("below", "dry", "fridays", {"job": "below", "cycle": "previous"})
    below = forecasts(shop)["below"]
    assert below.outcome.label == "Would run"
    assert " ".join(below.why).count("latest earlier result") == 2
