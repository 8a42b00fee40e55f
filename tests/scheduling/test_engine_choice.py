"""Where a run is computed, and what it says of that."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from scheduling import actions, rescue
from scheduling.attempts import Attempt
from scheduling.models import Run
from scheduling.usage import Usage
from tests.workshop import DAY, activity, audience, canvas, workflow
from workbench.engine import estimating, execution, metering, stages
from workbench.engine.engines import Engine
from workbench.ui import budgets

GIB = 2**30
GROUP = {
    "id": "totals",
    "op": "group",
    "by": ["day"],
    "metrics": [{"name": "total", "function": "sum", "field": "amount"}],
}
SCRIPT = "CREATE TABLE days AS SELECT day, count(*) AS n FROM orders GROUP BY day"
LAYERS = [{"value": "vip", "when": {"field": "spend", "op": "gt", "value": 8}}]


@pytest.fixture(autouse=True)
def allowance(settings):
    settings.RUN_BYTES = GIB


@pytest.fixture
def too_large(monkeypatch):
    return lambda: monkeypatch.setattr(estimating, "estimate", lambda plan, room: 3 * GIB)


@pytest.fixture(params=["passes the allowance", "is refused memory"])
def pandas_runs_out(request, monkeypatch):
    execute, used = execution.execute, [0]

    def greedy(plan, engine, budget):
        if engine is Engine.PANDAS and budget.meter and estimating.holds_rows(plan):
            if request.param == "is refused memory":
                raise MemoryError
            used[0] += 2 * GIB
            budget.meter.lap()
        return execute(plan, engine, budget)

    monkeypatch.setattr(metering, "memory_in_use", lambda: used[0])
    monkeypatch.setattr(execution, "execute", greedy)


def choice(run):
    run.refresh_from_db()
    return run.state, run.engine, run.engine_reason


def steps(run):
    return [(step.title, step.rows) for step in Usage.of(run).steps]


def test_the_default_allowance_is_a_share_of_the_memory(settings, monkeypatch):
    settings.RUN_BYTES, settings.RUNS_AT_ONCE = None, 3
    monkeypatch.setattr(budgets, "total_memory", lambda: 16 * GIB)
    assert budgets.run_allowance() == 4 * GIB


def test_work_that_fits_stays_on_pandas_and_each_step_is_recorded(shop):
    run = shop.build()
    assert choice(run) == ("succeeded", "pandas", "fits")
    assert steps(run) == [("Compute the metrics", 2), ("Write the files", 2), ("Check and commit", 2)]


def test_an_audience_with_groups_checks_its_inputs_once(shop):
    shop.build()
    shop.publish(audience(split={"holdout": 10}))
    titles = [title for title, _ in steps(shop.run("buyers"))]
    assert titles == ["Check the inputs", "Compute and write the rows", "Check and commit"]


def test_a_node_goes_by_its_label_and_one_that_shares_a_pass_claims_no_time(shop, monkeypatch):
    monkeypatch.setattr(stages, "FUSED_FROM_ROWS", 1)
    shop.load()
    large = {"id": "large", "op": "filter", "filter": {"field": "amount", "op": "gt", "value": 5}}
    shop.publish(canvas(large | {"label": "Large orders"}, GROUP))
    _, filtered, grouped, *_ = Usage.of(shop.run("clean")).steps
    assert (filtered.title, filtered.rows, filtered.time) == ("Large orders (large)", 4, "with the next")
    assert (grouped.title, grouped.time[-2:]) == ("totals", " s")


def test_work_of_every_kind_that_will_not_fit_goes_to_duckdb_in_the_same_attempt(shop, too_large):
    shop.build()
    shop.publish({"kind": "tag", "code": "tier", "method": "rules", "layers": LAYERS})
    for each in (audience(), canvas(GROUP), workflow(), {"kind": "sql", "code": "script", "sql": SCRIPT}):
        shop.publish(each)
    too_large()
    runs = [shop.run(code) for code in ("activity", "tier", "buyers", "clean", "script")]
    runs.append(shop.run("nightly").children.get())
    assert [(*choice(run), run.attempt) for run in runs] == [("succeeded", "duckdb", "too_large", 1)] * 6
    assert [steps(run)[-2][1] for run in runs] == [2, 1, 2, 4, 4, 1]
    assert steps(runs[-1])[-1] == ("Merge, check and commit", 1)
    assert shop.rows("activity", DAY) == [(1, 7), (2, 11)]


def test_an_engine_that_was_asked_for_wins_and_only_it_is_repeated_by_a_rerun(shop, too_large):
    shop.build()
    too_large()
    asked, left = shop.run(engine=Engine.PANDAS), shop.run()
    assert choice(asked) == ("succeeded", "pandas", "asked")
    assert [actions.rerun(shop.user, run).asked_engine for run in (asked, left)] == ["pandas", ""]


def test_a_wrong_estimate_costs_one_attempt_and_no_retry_and_is_remembered(shop, pandas_runs_out, settings):
    shop.load()
    shop.publish(canvas(GROUP))
    shop.publish(workflow())
    node = shop.run("nightly").children.get()
    assert (*choice(node), node.attempt, node.failures) == ("succeeded", "duckdb", "outgrew", 2, 0)
    assert shop.rows("history") == [(DAY, 24)]
    again = shop.run("nightly").children.get()
    assert (*choice(again), again.attempt) == ("succeeded", "duckdb", "remembered", 1)
    settings.RUN_BYTES = GIB + 1
    assert shop.run("nightly").children.get().attempt == 2


def test_a_run_that_was_told_to_use_pandas_fails_when_it_runs_out(shop, pandas_runs_out):
    shop.load()
    shop.publish(activity())
    run = shop.run(engine=Engine.PANDAS)
    assert (run.state, run.timed_out, run.written.count()) == ("failed", False, 0)
    assert "allowance of 1.0 GiB on pandas. Leave the choice" in run.error


def test_a_run_whose_worker_died_on_pandas_is_tried_on_duckdb(shop):
    shop.build()
    run = shop.queue()
    Run.objects.filter(pk=Attempt.claim(run.pk).run.pk).update(engine_reason="fits")
    rescue.sweep(timezone.now() + timedelta(minutes=1))
    Attempt.claim(run.pk).execute()
    assert (*choice(run), run.failures) == ("succeeded", "duckdb", "died", 0)


def test_the_command_tries_again_itself_and_tells_the_engine_and_the_steps(shop, pandas_runs_out, capsys):
    shop.load()
    shop.publish(canvas(GROUP))
    call_command("run", f"{shop.project.code}.clean", "--as", shop.user.username)
    said = capsys.readouterr().err
    assert "Engine: DuckDB. An attempt on pandas needed more than the allowance of 1.0 GiB." in said
    assert ["totals", "4"] in [line.split()[:2] for line in said.splitlines()]


def test_the_page_tells_the_reason_and_the_steps_to_those_who_may_read_the_inputs(
    shop, too_large, browse, teammate
):
    shop.elsewhere(shop.user, "secret").load(code="payroll")
    shop.publish(activity(source="secret.payroll"))
    too_large()
    path = shop.run().get_absolute_url()
    told = ("DuckDB", "would need about 3.0 GiB", "Compute the metrics")
    pages = [browse(user).get(path).text for user in (shop.user, teammate)]
    assert [[text in page for text in told] for page in pages] == [[True] * 3, [True, False, False]]
