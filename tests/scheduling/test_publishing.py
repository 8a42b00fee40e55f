import pytest

from scheduling import deleting, jobs, publishing
from scheduling.batches import publish_together
from scheduling.submission import CheckFailed
from scheduling.submitting import gate
from tests.workshop import SPEND, activity, definition, tag
from workbench.engine.errors import Invalid, UserError
from workbench.projects import access

MONTHLY = activity(metrics=[SPEND | {"window": 30}])


def test_a_run_uses_the_published_revision_and_never_the_draft(shop):
    shop.build()
    jobs.save_draft(shop.user, shop.project, definition(MONTHLY), shop.job().stamp)
    shop.run()
    assert shop.rows("activity") == [(1, 7), (2, 11)]
    shop.publish(MONTHLY)
    shop.run()
    assert shop.rows("activity") == [(1, 12), (2, 11)]
    assert not hasattr(shop.job(), "draft")


def test_a_draft_cannot_be_run(shop):
    jobs.save_draft(shop.user, shop.project, definition(activity()), jobs.NEW)
    with pytest.raises(UserError, match="only a draft"):
        shop.run()


@pytest.mark.parametrize("second", [jobs.save_draft, publishing.publish])
@pytest.mark.parametrize("first", [jobs.save_draft, publishing.publish])
def test_two_people_saving_one_job_get_a_conflict(shop, teammate, first, second):
    shop.load()
    opened = shop.publish(activity()).stamp
    first(teammate, shop.project, definition(MONTHLY), opened)
    with pytest.raises(jobs.Conflict, match="teammate changed"):
        second(shop.user, shop.project, definition(activity(name="Mine")), opened)
    assert shop.job().latest.definition.metrics[0].window == 30


def test_a_new_job_never_overwrites_one_with_its_code(shop):
    shop.build()
    for code in ("activity", "orders", "spend"):
        with pytest.raises(Invalid, match=f"code: The code shop.{code} is taken"):
            publishing.publish(shop.user, shop.project, definition(activity(code=code)), jobs.NEW)


def test_only_a_change_makes_a_revision_and_a_rollback_is_one_more(shop):
    shop.load()
    for data in (activity(), activity(name="activity"), MONTHLY):
        job = shop.publish(data)
    gate.roll_back(shop.user, job.revisions.get(number=1), job.stamp)
    assert [r.data["metrics"][0]["window"] for r in job.revisions.order_by("number")] == [7, 30, 7]


@pytest.mark.parametrize(
    ("data", "check", "place"),
    [
        (activity(source="nothing"), "Object Check", ("source",)),
        (activity(owner="nobody"), "Configuration Check", ("owner",)),
        (activity(metrics=[SPEND | {"field": "region"}]), "Configuration Check", ("metrics", 0, "function")),
        (activity(metrics=[SPEND | {"lookup": "none"}]), "Configuration Check", ("metrics", 0, "lookup")),
        (tag(dataset="orders"), "Configuration Check", ("dataset",)),
    ],
)
def test_a_failed_check_names_itself_and_the_place_and_leaves_nothing(shop, data, check, place):
    shop.load()
    with pytest.raises(CheckFailed) as raised:
        shop.publish(data)
    assert (raised.value.check, raised.value.findings[0].place) == (check, place)
    assert not shop.project.jobs.exists()


def test_a_loop_is_refused_with_its_path(shop):
    shop.build()
    on_results = {"date": None, "metrics": [{"name": "spend", "function": "max", "field": "spend"}]}
    shop.publish(activity(code="second", source="activity", **on_results))
    with pytest.raises(CheckFailed, match=r"shop\.activity → shop\.second → shop\.activity"):
        shop.publish(activity(source="second", **on_results))


def test_a_metric_that_a_tag_shows_cannot_be_taken_away(shop):
    shop.build()
    with pytest.raises(Invalid, match=r"would break shop\.spend"):
        shop.publish(activity(metrics=[SPEND | {"name": "renamed"}]))
    with pytest.raises(UserError, match=r"read by shop\.spend"):
        deleting.delete_job(shop.user, shop.job())
    assert shop.job().published.number == 1


def test_a_tag_follows_its_metrics_type_only_if_it_is_submitted_too(shop):
    shop.build()
    retyped = activity(metrics=[SPEND | {"function": "avg"}])
    with pytest.raises(Invalid, match="from integer to float"):
        shop.publish(retyped)
    publish_together(shop.user, shop.project, [definition(retyped), definition(tag())])
    assert shop.dataset("spend").schema == [["id", "integer"], ["value", "float"]]


def test_only_its_owner_hands_a_job_over_and_its_results_go_with_it(shop, teammate, visitor):
    shop.build()
    with pytest.raises(CheckFailed, match="no “own” permission"):
        shop.by(teammate).publish(activity(owner="teammate"))
    with pytest.raises(access.Forbidden):
        shop.by(visitor).publish(activity())
    assert shop.publish(activity(owner="teammate")).owner == shop.dataset("activity").owner == teammate


def test_the_owner_named_in_a_first_draft_can_publish_it(shop, teammate):
    shop.load()
    jobs.save_draft(shop.user, shop.project, definition(activity(owner="teammate")), jobs.NEW)
    assert shop.by(teammate).publish(activity(owner="teammate")).owner == teammate


def test_a_scheduled_job_cannot_wait_for_a_parameter(shop):
    shop.load()
    with pytest.raises(CheckFailed, match=r"no value for \$\{bizdat\}"):
        shop.publish(
            activity(filter={"field": "day", "op": "eq", "value": "${bizdat}"}, schedule={"at": "02:00"})
        )


def test_a_lowered_limit_stops_submissions_and_breaks_nothing_published(shop, settings):
    shop.load()
    nested = activity(filter={"all": [{"any": [{"field": "day", "op": "not_empty"}]}]})
    shop.publish(nested)
    settings.CONDITION_DEPTH = 1
    assert shop.run().state == "succeeded"
    with pytest.raises(CheckFailed, match="at most 1 levels"):
        shop.publish(nested | {"name": "Renamed"})
