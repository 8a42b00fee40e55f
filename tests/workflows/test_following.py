"""What being a workflow's node means for a Smart ETL, and for the jobs around it."""

import pytest

from scheduling import backfills, definition_files, deleting, following, jobs, publishing
from scheduling.attempts import Attempt
from scheduling.models import Job
from scheduling.staleness import repairs, watching
from scheduling.staleness.models import Mark, Watch
from tests.scheduling.nights import march
from tests.workflows.support import amounts, apply, etl, refusal, upstreams
from tests.workshop import ORDERS, activity, canvas, daily, definition, workflow
from workbench.projects import access
from workbench.projects.access import Action

AS_IT_IS = {"id": "add", "etl": "clean"}
NIGHTLY = {"schedule": {"at": "01:00"}}
ONE_MORE = {"id": "more", "op": "formula", "columns": {"twice": "amount * 2"}}


def notes(shop, data):
    job = shop.project.jobs.filter(code=data["code"]).first()
    return " ".join(
        publishing.publish(shop.user, shop.project, definition(data), job.stamp if job else 0).notes
    )


def test_an_etl_loses_its_schedule_to_the_workflow_and_is_manual_afterwards(shop, nights):
    shop.publish(canvas(**NIGHTLY))
    assert "“Follow workflow update”" in notes(shop, workflow())
    assert "no schedule of its own" in notes(shop, canvas(**NIGHTLY))
    nights.at("10T01:00")
    assert nights.states("clean") == []
    assert "It is manual now" in notes(shop, workflow(etl(shop, "other")))
    assert (shop.job("clean").follows, shop.job("clean").timetable) == (None, None)


def test_readers_wait_for_the_workflow_for_as_long_as_it_writes_what_they_read(shop, nights):
    shop.publish(canvas(code="source", into="ready", schedule={"at": "02:00"}))
    shop.publish(canvas(source="ready"))
    shop.publish(activity(source="sales", **NIGHTLY))
    shop.publish(workflow(AS_IT_IS, **NIGHTLY))
    assert (upstreams(shop, "activity"), upstreams(shop, "nightly")) == (
        {"nightly": "current"},
        {"source": "current"},
    )
    nights.at("10T02:00")
    assert [code for code, _ in nights.order] == ["source", "nightly", "clean", "activity"]
    steps = backfills.plan(shop.user, shop.job("source"), march(9), march(9), downstream=True)
    assert [step.job.code for step in steps] == ["source", "nightly", "activity"]
    assert "manual now" in deleting.delete_job(shop.user, shop.job("nightly"))[0]
    assert (upstreams(shop, "activity"), len(shop.rows("sales"))) == ({"clean": "current"}, 5)


def test_reading_its_own_history_means_the_previous_cycle_and_only_updating_it_means_nothing(shop):
    shop.publish(workflow())
    assert upstreams(shop, "nightly") == {}
    shop.publish(workflow(daily(inputs={"raw": {"dataset": "history"}})))
    assert upstreams(shop, "nightly") == {"nightly": "previous"}


def test_a_loop_through_a_job_outside_is_refused(shop):
    shop.publish(canvas(code="outside", source="sales", into="far"))
    last = etl(shop, "last", source="far") | {"after": {"add": "success"}}
    assert "shop.nightly → shop.outside → shop.nightly" in refusal(shop.publish, workflow(AS_IT_IS, last))


def test_a_reader_of_an_output_that_is_no_longer_written_must_be_moved_or_accept_it(shop):
    shop.publish(activity(source="sales"))
    assert "break shop.activity. It reads shop.sales" in refusal(shop.publish, workflow())
    shop.publish(workflow(daily(accept_frozen=True)))
    assert upstreams(shop, "activity") == {}
    assert "shop.sales are frozen" in notes(shop, activity(code="late", source="sales"))


def test_one_file_can_move_the_reader_along(shop):
    shop.publish(activity(source="sales"))
    apply(shop, activity(source="history"), workflow())
    assert upstreams(shop, "activity") == {"nightly": "current"}


def test_an_etl_serves_one_workflow_of_its_own_owner(shop, teammate):
    assert "owner of shop.clean is owner" in refusal(shop.by(teammate).publish, workflow())
    shop.publish(workflow())
    assert "used by another workflow, shop.nightly" in refusal(shop.publish, workflow(code="second"))
    assert "node of shop.nightly" in refusal(deleting.delete_job, shop.user, shop.job("clean"))


@pytest.mark.parametrize("change", ["follows", "owner"])
def test_the_rules_are_looked_at_again_under_the_lock(shop, teammate, monkeypatch, change):
    rival, begin = shop.publish(workflow(etl(shop, "own"), code="rival")), following.Change.__init__

    def overtaken(*arguments):
        Job.objects.filter(code="clean").update(**{change: {"follows": rival, "owner": teammate}[change]})
        begin(*arguments)

    monkeypatch.setattr(following.Change, "__init__", overtaken)
    assert "shop.clean" in refusal(shop.publish, workflow())


def test_an_etl_changes_hands_only_with_its_workflow(shop, teammate):
    shop.publish(workflow())
    assert "break shop.nightly. Node “add”: The owner" in refusal(shop.publish, canvas(owner="teammate"))
    assert "cannot stay with owner" in refusal(apply, shop, canvas(owner="owner"), workflow(owner="teammate"))
    assert "shop.clean goes to teammate" in notes(shop, workflow(owner="teammate"))
    assert shop.job("clean").owner == shop.dataset("history").owner == teammate
    assert shop.by(teammate).run("nightly").state == "succeeded"


def test_a_target_must_be_the_owners_at_submission_and_at_each_run(shop, teammate):
    table, theirs = shop.load(code="history"), shop.by(teammate)
    node = etl(theirs, "theirs") | {"outputs": {"out": {"dataset": "history"}}}
    assert "teammate, does not own shop.history" in refusal(theirs.publish, workflow(node))
    access.grant(shop.user, table, teammate, Action.OWN)
    theirs.publish(workflow(node))
    access.revoke(shop.user, table, teammate, Action.OWN)
    assert "no “own” permission" in theirs.run("nightly").error


def test_nobody_gains_data_by_editing_the_etl_of_a_workflow_that_reads_more(shop, teammate):
    shop.elsewhere(shop.user, "secret").load(code="payroll")
    shop.publish(workflow(daily(inputs={"raw": {"dataset": "secret.payroll"}})))
    shop.run("nightly")
    assert not access.can(teammate, Action.READ, shop.dataset("history"))
    assert "break shop.nightly" in refusal(shop.by(teammate).publish, canvas(description="Mine now"))


def test_restricted_rows_go_into_no_table_of_someone_who_would_gain_them(shop, teammate):
    shop.elsewhere(shop.user, "secret").load(code="payroll")
    shop.by(teammate).load(code="history")
    secret = workflow(daily(inputs={"raw": {"dataset": "secret.payroll"}}))
    assert "That of shop.history is teammate" in refusal(shop.publish, secret)
    shop.project.datasets.filter(code="history").update(owner=shop.user)
    shop.publish(secret)
    shop.project.datasets.filter(code="history").update(owner=teammate)
    assert "That of shop.history is teammate" in shop.run("nightly").error


def test_a_queued_node_does_not_run_as_the_etls_new_owner(shop, teammate):
    shop.publish(workflow())
    Attempt.claim((run := shop.queue("nightly")).pk).execute()
    shop.publish(workflow(etl(shop, "other")))
    shop.publish(canvas(owner="teammate"))
    assert "changed hands" in shop.finish(run).error


def test_the_owner_of_a_job_that_is_a_node_needs_no_rights_to_the_rest_of_the_workflow(shop, teammate):
    shop.elsewhere(shop.user, "secret").load(code="payroll")
    shop.by(teammate).publish(activity())
    shop.publish(
        workflow(daily(inputs={"raw": {"dataset": "secret.payroll"}}), {"id": "j", "job": "activity"})
    )
    shop.by(teammate).publish(activity(name="Mine"))
    assert shop.job("nightly").published.definition.pins["activity"].number == 2


def test_a_republished_etl_is_pinned_anew_and_disturbs_no_open_editor(shop):
    shop.publish(workflow())
    job = jobs.save_draft(
        shop.user, shop.project, definition(workflow(name="Draft")), shop.job("nightly").stamp
    )
    queued = shop.queue("nightly")
    shop.publish(
        canvas({"id": "big", "op": "filter", "filter": {"field": "amount", "op": "gt", "value": 12}})
    )
    now = shop.job("nightly")
    assert (now.published.number, now.stamp, now.draft.base) == (2, job.stamp, now.published)
    assert queued.definition.pins["clean"].number == 1
    shop.run("nightly")
    assert amounts(shop) == [13]


def test_a_change_that_would_break_the_node_names_it_and_can_be_prepared_for(shop):
    shop.publish(workflow())
    [breakage] = shop.impact(canvas(ONE_MORE)).breakages
    assert "break shop.nightly. Node “add”: shop.history has no field “twice”" in str(breakage)
    assert "Node “add”" in refusal(shop.publish, canvas(ONE_MORE))
    shop.publish(workflow(daily(into={"fields": {"twice": None}})))
    shop.publish(canvas(ONE_MORE))
    assert shop.run("nightly").state == "succeeded"


def test_a_file_whose_jobs_read_what_its_workflow_registers_applies_in_any_order_and_dumps_back(shop):
    metrics = {"id": "metrics", "job": "activity", "after": {"add": "success"}}
    objects = [workflow(daily(into={"key": ["day"]}), metrics), activity(source="history"), canvas(**NIGHTLY)]
    assert {outcome.summary for outcome in apply(shop, *objects).values()} == {"published"}
    assert {outcome.summary for outcome in apply(shop, *objects).values()} == {"unchanged"}
    dumped = definition_files.dump(shop.user, shop.project)
    (other := shop.elsewhere(shop.user, "other")).load()
    definition_files.apply(shop.user, dumped.replace("project: shop", "project: other").encode())
    assert other.run("nightly", march(9)).state == "succeeded"
    assert other.rows("activity") == [(1, 7)]


def test_one_file_can_move_an_etl_to_another_workflow_or_give_it_a_schedule(shop):
    shop.publish(workflow(AS_IT_IS, etl(shop, "free"), etl(shop, "stays")))
    freed = canvas(code="free", into="free_out", **NIGHTLY)
    apply(shop, freed, workflow(AS_IT_IS, code="second"), workflow({"id": "stays", "etl": "stays"}))
    assert (shop.job("clean").follows.code, shop.job("free").timetable.schedule.at) == ("second", "01:00")


def test_giving_a_node_another_id_warns_of_the_rows_that_no_rerun_will_replace(shop):
    shop.publish(workflow())
    assert "“add” is gone" in notes(shop, workflow(daily("renamed")))


def test_deleting_a_workflow_keeps_its_history(shop):
    shop.publish(workflow())
    shop.run("nightly")
    assert "shop.nightly" in refusal(deleting.delete_table, shop.user, shop.dataset("history"))
    deleting.delete_job(shop.user, shop.job("nightly"))
    assert amounts(shop) == [11, 13]
    shop.publish(workflow())
    shop.run("nightly")
    assert amounts(shop) == [11, 13]


def test_a_scheduled_workflow_waits_for_a_day_that_its_filter_needs(shop, nights):
    week = "customer,day,amount,region\n" + "".join(f"1,2024-03-0{day},1,east\n" for day in range(2, 9))
    shop.load(week)
    shop.publish(workflow(**NIGHTLY))
    nights.at("10T01:00")
    assert "no rows for 2024-03-09" in nights.last("nightly").hold
    shop.load(week + "1,2024-03-09,4,east\n")
    nights.at("10T01:05")
    assert amounts(shop) == [4]


def test_late_rows_mark_the_day_of_a_history_that_they_belong_to_and_a_repair_mends_it(shop, nights):
    def stale():
        watching.examine(watching.position() and Watch.objects.get().turn)
        return [(mark.run.job.code, mark.run.business_date) for mark in Mark.objects.standing()]

    shop.publish(workflow())
    for day in (1, 9, 10):
        shop.run("nightly", march(day))
    shop.load(ORDERS.replace("1,2024-03-01,5,east", "3,2024-03-09,2,east"))
    assert stale() == [("nightly", march(9))]
    repairs.repair_job(shop.user, shop.job("nightly"))
    nights.work()
    assert (stale(), amounts(shop)) == ([], [5, 11, 13, 2, 7])
