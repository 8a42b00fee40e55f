"""How a workflow's run moves along its edges."""

from datetime import timedelta

import pytest
from django.utils import timezone

from scheduling import actions, backfills, deleting, rescue, runs, undoing
from scheduling.alerts import watching
from scheduling.alerts.models import Alert
from scheduling.attempts import Attempt
from scheduling.models import Backfill, GlobalParameter, Run
from scheduling.tasks import execute_run
from scheduling.workflows.flow import nodes_of
from tests.scheduling.nights import march
from tests.workflows.support import ENDLESS, FAILING, amounts, etl, refusal, states
from tests.workshop import DAY, activity, canvas, daily, tag, workflow


def after(node, **edges):
    return node | {"after": edges}


def begun(shop, **options):
    Attempt.claim((run := shop.queue("nightly", **options)).pk).execute()
    return run


def test_each_edge_is_met_by_its_own_outcome_and_a_failure_fails_the_workflow(shop):
    shop.publish(
        workflow(
            etl(shop, "bad", FAILING),
            after(etl(shop, "next"), bad="success"),
            after(etl(shop, "later"), next="success"),
            after(etl(shop, "mend"), bad="failure"),
            after(etl(shop, "unneeded"), mend="failure"),
            after(etl(shop, "tidy"), later="always", mend="success"),
        )
    )
    run = shop.run("nightly")
    skipped = dict.fromkeys(("next", "later", "unneeded"), "skipped")
    assert states(run) == {"bad": "failed", "mend": "succeeded", "tidy": "succeeded"} | skipped
    assert run.state == "failed"
    assert run.error.startswith("Node “bad”: ")
    assert "east" in run.error


def test_a_prohibited_node_is_skipped_and_the_next_goes_on_as_after_success(shop):
    prohibited = etl(shop, "bad", FAILING) | {"flag": "prohibit"}
    shop.publish(workflow(prohibited, after(daily(), bad="success"), after(etl(shop, "mend"), bad="failure")))
    run = shop.run("nightly")
    assert (run.state, states(run)) == (
        "succeeded",
        {"bad": "skipped", "add": "succeeded", "mend": "skipped"},
    )


def test_independent_nodes_are_sent_side_by_side_and_the_workflow_holds_no_place(shop, nights, settings):
    settings.RUNS_AT_ONCE = 2
    shop.publish(
        workflow(daily("a"), daily("b", "other"), after(etl(shop, "last"), a="success", b="success"))
    )
    run = begun(shop, day=march(9))
    assert [sent.node for sent in nights.sent()] == ["a", "b"]
    execute_run(nights.sent()[0].pk)
    assert "last" not in states(run)
    nights.work()
    assert nights.states("nightly") == ["succeeded"]


def test_resuming_runs_what_failed_and_what_comes_after_it_on_the_mended_etl(shop, nights):
    nodes = [
        daily(),
        after(etl(shop, "bad", FAILING), add="success"),
        after(etl(shop, "next"), bad="success"),
    ]
    shop.publish(workflow(*nodes, after(etl(shop, "tidy"), bad="always")))
    run = shop.run("nightly", march(9))
    before = nodes_of(run)
    etl(shop, "bad")
    actions.resume_nodes(shop.user, run)
    nights.work()
    run.refresh_from_db()
    assert (run.state, run.error, set(states(run).values())) == ("succeeded", "", {"succeeded"})
    assert [id for id, node in nodes_of(run).items() if node == before[id]] == ["add"]
    assert "cannot be resumed" in refusal(actions.resume_nodes, shop.user, run)


def test_a_failed_node_that_is_marked_as_a_success_is_not_run_again(shop, nights):
    shop.publish(workflow(etl(shop, "bad", FAILING), after(daily(), bad="success")))
    run = shop.run("nightly", march(9))
    actions.mark_success(shop.user, nodes_of(run)["bad"])
    actions.resume_nodes(shop.user, run)
    nights.work()
    assert (nights.states("nightly"), nights.states("bad"), amounts(shop)) == (
        ["succeeded"],
        ["succeeded"],
        [7],
    )


def test_marking_a_node_while_others_run_lets_those_after_it_start(shop, nights):
    shop.publish(workflow(etl(shop, "bad", FAILING), etl(shop, "slow"), after(daily(), bad="success")))
    run = begun(shop, day=march(9))
    execute_run(nodes_of(run)["bad"].pk)
    actions.mark_success(shop.user, nodes_of(run)["bad"])
    assert (shop.finish(run).state, amounts(shop)) == ("succeeded", [7])


def test_resuming_never_takes_another_dates_rows_from_a_table_between_two_nodes(shop, nights):
    shop.publish(workflow(stage := daily(into={"dataset": "stage", "mode": "full"})))
    keep = after(etl(shop, "keep", source="stage"), add="success") | {
        "outputs": {"out": {"dataset": "history"}}
    }
    shop.publish(workflow(stage, keep))
    run = begun(shop, day=march(9))
    execute_run(nodes_of(run)["add"].pk)
    actions.cancel(shop.user, run)
    shop.run("nightly")
    actions.resume_nodes(shop.user, run)
    nights.work()
    assert (states(run), amounts(shop)) == ({"add": "superseded", "keep": "skipped"}, [11, 13])


def test_resuming_writes_again_what_was_undone(shop, nights):
    shop.publish(workflow(daily(), etl(shop, "bad", FAILING)))
    run = shop.run("nightly", march(9))
    undoing.restore(shop.user, shop.dataset("history").versions.get(number=1), 2)
    etl(shop, "bad")
    actions.resume_nodes(shop.user, run)
    nights.work()
    run.refresh_from_db()
    assert (run.state, run.undone, amounts(shop)) == ("succeeded", False, [7])


def test_a_job_cannot_be_deleted_from_under_a_run(shop):
    shop.publish(workflow(daily(), after(etl(shop, "next"), add="success")))
    run = begun(shop)
    shop.publish(workflow())
    assert "has not ended" in refusal(deleting.delete_job, shop.user, shop.job("next"))
    assert shop.finish(run).state == "succeeded"
    deleting.delete_job(shop.user, shop.job("next"))


def test_a_full_write_must_be_ordered_with_the_tables_other_writers_unless_only_one_can_run(shop):
    nodes = [daily("a"), daily("b", {"mode": "full"})]
    assert "It replaces history, which the node “a”" in refusal(shop.publish, workflow(*nodes))
    shop.publish(
        workflow(etl(shop, "first"), after(nodes[0], first="success"), after(nodes[1], first="failure"))
    )


@pytest.mark.parametrize(
    ("inputs", "expected"), [(daily()["inputs"], [2]), ({}, [1, 2])], ids=["dated", "whole"]
)
def test_new_data_is_a_batch_of_its_own_unless_the_node_picks_a_date(shop, nights, inputs, expected):
    shop.publish(workflow(daily(inputs=inputs), schedule={"on_data": True}))
    for amount in (1, 2):
        shop.load(f"customer,day,amount,region\n1,2024-03-09,{amount},east\n")
        nights.at(f"10T0{amount}:00")
    assert amounts(shop) == expected


@pytest.mark.parametrize("target", [{"key": ["customer"]}, {"mode": "full"}])
def test_a_run_by_hand_for_a_time_that_has_not_come_holds_back_no_scheduled_one(shop, nights, target):
    shop.publish(workflow(daily(into=target), schedule={"cron": "0 1,23 * * *"}))
    runs.start_run(shop.user, shop.job("nightly"), runs.RunOrder(march(9)))
    nights.work()
    shop.load("customer,day,amount,region\n1,2024-03-09,8,east\n")
    nights.at("10T01:00")
    assert amounts(shop) == [8]


def test_cancelling_a_workflow_stops_its_nodes_and_starts_no_more(shop):
    shop.publish(workflow(daily(), after(etl(shop, "tidy"), add="always")))
    run = begun(shop)
    attempt = Attempt.claim(nodes_of(run)["add"].pk)
    actions.cancel(shop.user, run)
    attempt.execute()
    assert (states(run), shop.rows("history")) == ({"add": "cancelled"}, [])


def test_a_node_past_its_timeout_writes_nothing(shop):
    shop.publish(canvas(ENDLESS))
    shop.publish(workflow(daily(timeout=1)))
    run = shop.run("nightly")
    assert (run.state, run.timed_out, shop.rows("history")) == ("failed", True, [])
    assert "limit of 1 second" in run.error


def test_a_workflow_is_not_taken_for_dead_but_is_stopped_at_its_own_limit(shop):
    shop.publish(workflow(running={"timeout": 3600}))
    run = begun(shop)
    for minutes, state in ((30, "running"), (61, "failed")):
        rescue.sweep(timezone.now() + timedelta(minutes=minutes))
        assert Run.objects.get(pk=run.pk).state == state
    assert states(run) == {"add": "cancelled"}


def test_the_workers_finish_a_workflow_whose_command_was_killed(shop, nights):
    shop.publish(workflow(daily(), after(etl(shop, "next"), add="success")))
    Run.objects.filter(pk=(run := shop.queue("nightly", march(9))).pk).update(foreground=True)
    Attempt.claim(run.pk).execute()
    nights.at("10T00:30:05")
    assert states(run) == {"add": "queued"}
    nights.at("10T00:35")
    assert nights.states("nightly") == ["succeeded"]


def test_a_scheduled_node_is_retried_alone_and_only_the_workflow_raises_an_alert(shop, nights):
    nodes = [daily(), after(etl(shop, "bad", FAILING), add="success")]
    shop.publish(workflow(*nodes, schedule={"at": "01:00"}, running={"retries": 1}))
    nights.at("10T01:00")
    assert nights.states("nightly") == ["running"]
    nights.at("10T01:02")
    watching.watch(timezone.now())
    assert (nights.last("bad").attempt, nights.last("clean").attempt) == (2, 1)
    assert [incident.run.job.code for alert in Alert.objects.all() for incident in alert.incidents.all()] == [
        "nightly"
    ]


def test_nodes_of_other_kinds_run_in_order_on_what_the_etl_has_added(shop, nights):
    shop.publish(workflow())
    shop.publish(activity(source="history"))
    shop.publish(tag())
    metrics = {"id": "metrics", "job": "activity", "after": {"add": "success"}}
    shop.publish(workflow(daily(), metrics, {"id": "tag", "job": "spend", "after": {"metrics": "success"}}))
    assert shop.run("nightly").state == "succeeded"
    assert shop.rows("spend", DAY) == [(2, 11)]
    assert "writes at the same time" in refusal(shop.publish, workflow(daily(), metrics | {"after": {}}))


def test_a_backfill_counts_workflows_and_resumes_them_from_their_failed_nodes(shop, nights):
    shop.publish(workflow(daily(), after(etl(shop, "bad", FAILING), add="success")))
    steps = backfills.plan(shop.user, shop.job("nightly"), march(8), march(9), downstream=True)
    started = backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL)
    nights.work()
    assert [run.state for run in started.steps] == ["failed"] * 2
    etl(shop, "bad")
    backfills.resume(shop.user, started)
    nights.work()
    assert [run.state for run in started.steps] == nights.states("clean") == ["succeeded"] * 2


def test_the_node_after_a_superseded_one_does_not_take_a_later_dates_rows(shop):
    shop.publish(workflow(daily(into={"dataset": "stage", "mode": "full"})))
    second = after(etl(shop, "keep", source="stage"), add="success") | {
        "outputs": {"out": {"dataset": "history"}}
    }
    shop.publish(workflow(daily(into={"dataset": "stage", "mode": "full"}), second))
    assert [shop.run("nightly", march(day)).state for day in (9, 1)] == ["succeeded", "superseded"]
    assert amounts(shop) == [7]


@pytest.mark.parametrize(
    ("layers", "expected"),
    [(1, [5]), (2, [7]), (3, [11, 13]), (4, [17])],
    ids=["global", "workflow", "node", "run"],
)
def test_the_nearest_value_of_a_parameter_counts(shop, layers, expected):
    GlobalParameter.objects.create(name="day", value="${yyyy-MM}-01")
    values = [
        {"day": value} if at < layers else {}
        for at, value in enumerate(["", "${bizdate}", "2024-03-10", "20240311"])
    ]
    node = daily(
        inputs={"raw": {"filter": {"field": "day", "op": "eq", "value": "${day}"}}}, parameters=values[2]
    )
    shop.publish(workflow(node, parameters=values[1]))
    shop.run("nightly", march(9), parameters=values[3])
    assert amounts(shop) == expected


def test_an_unset_parameter_fails_before_any_node_starts_and_cannot_be_scheduled(shop):
    clean = {"field": "region", "op": "eq", "value": "${region}"}
    nodes = [daily("first"), after(daily(into={"dataset": "other", "clean": clean}), first="success")]
    shop.publish(workflow(*nodes, parameters={"region": None}))
    run = shop.run("nightly")
    assert (run.state, states(run), shop.rows("history")) == ("failed", {}, [])
    assert "${region}" in run.error
    assert "${region}" in refusal(shop.publish, workflow(*nodes, schedule={"at": "01:00"}))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"nodes": []}, "has no node"),
        ({"nodes": [after(daily(), gone="success")]}, "no node “gone”"),
        ({"nodes": [after(daily("a"), b="always"), after(daily("b"), a="always")]}, "form a cycle"),
        ({"nodes": [after(daily(), add="sometimes")]}, "'success', 'failure' or 'always'"),
        ({"nodes": [daily(), daily()]}, "2 nodes have the id"),
        ({"nodes": [{"id": "me", "job": "inner"}]}, "cannot be a node"),
        ({"parameters": {"bizdate": "x"}}, "cannot name a parameter"),
        ({"parameters": {"a": "${b}"}}, "no parameter such as ${b}"),
    ],
)
def test_a_wrong_graph_or_parameter_is_refused(shop, changes, cause):
    shop.publish(workflow(etl(shop, "own"), code="inner"))
    assert cause in refusal(shop.publish, workflow() | changes)
