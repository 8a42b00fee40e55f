from datetime import timedelta

import pytest

from scheduling import deleting
from scheduling.attempts import Attempt
from scheduling.definition_files import apply, dump
from scheduling.submission import CheckFailed
from scheduling.submitting import gate
from tests.workshop import DAY, ORDERS, activity, canvas
from workbench.catalog import datasets
from workbench.engine.engines import LOCAL_ENGINES
from workbench.engine.errors import Invalid, UserError
from workbench.projects import access
from workbench.projects.access import Action

WEST = {"id": "west", "op": "filter", "filter": {"field": "region", "op": "eq", "value": "west"}}
ONE_DAY = {"id": "day", "op": "filter", "filter": {"field": "day", "op": "eq", "value": "${bizdate}"}}


def keeping(*fields):
    return {"id": "pick", "op": "select", "fields": [{"field": field} for field in fields]}


def with_nodes(data, *nodes):
    return data | {"nodes": [*data["nodes"], *nodes]}


def output(source, dataset, **settings):
    return {"id": f"{dataset}_out", "op": "output", "from": [source], "dataset": dataset, **settings}


@pytest.fixture(autouse=True)
def orders(shop):
    return shop.load()


@pytest.mark.parametrize("engine", LOCAL_ENGINES)
def test_a_run_writes_each_output_and_counts_each_node(shop, engine):
    shop.publish(with_nodes(canvas(WEST), output("raw", "copy", folder="Marts/Raw", accelerate=["region"])))
    run = shop.run("clean", engine=engine)
    assert {id: step["rows"] for id, step in run.steps.items()} == {
        "raw": 5,
        "west": 3,
        "out": 3,
        "copy_out": 5,
    }
    assert [row[2] for row in shop.rows("sales")] == [11, 13, 17]
    copy = shop.dataset("copy")
    assert (copy.folder, copy.partition_by, copy.versions.get().partition_by) == (
        "Marts/Raw",
        ["region"],
        ["region"],
    )


def test_a_failing_node_is_marked_with_its_value_and_no_output_changes(shop, storage):
    to_number = {
        "id": "cast",
        "op": "cast",
        "from": ["raw"],
        "fields": [{"field": "region", "type": "integer"}],
    }
    shop.load(ORDERS.replace("east", "1").replace("west", "2"))
    shop.publish(with_nodes(canvas(), to_number, output("cast", "numbers")))
    shop.run("clean")
    shop.load()
    files = set(storage.iterdir())
    run = shop.run("clean")
    assert (run.state, "“east”" in run.steps["cast"]["error"]) == ("failed", True)
    assert [shop.dataset(code).versions.count() for code in ("sales", "numbers")] == [1, 1]
    assert set(storage.iterdir()) == files


def test_outputs_commit_together(shop, monkeypatch):
    shop.publish(with_nodes(canvas(), output("raw", "copy")))
    allowed = iter([True])

    def refuse_the_second(*_):
        if not next(allowed, False):
            raise UserError("Refused.")

    monkeypatch.setattr("scheduling.committing.inherit_restriction", refuse_the_second)
    assert shop.run("clean").error == "Refused."
    assert [shop.dataset(code).versions.count() for code in ("sales", "copy")] == [0, 0]


def test_comments_are_inherited_and_can_be_edited(shop, orders):
    for field in orders.fields[:2]:
        datasets.annotate(shop.user, orders, field, datasets.Note(f"About {field.name}"))
    renaming = {
        "id": "pick",
        "op": "select",
        "fields": [{"field": "customer", "name": "who"}, {"field": "day"}],
    }
    shop.publish(with_nodes(canvas(renaming), output("pick", "edited", comments={"day": "When"})))
    assert [[h.comment for h in datasets.headings(shop.dataset(code))] for code in ("sales", "edited")] == [
        ["About customer", "About day"],
        ["About customer", "When"],
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (canvas() | {"nodes": []}, "no Input Dataset"),
        (canvas(keeping("nothing")), "no field “nothing”"),
        (with_nodes(canvas(), WEST | {"from": ["day"]}, ONE_DAY | {"from": ["west"]}), "cycle"),
        (canvas(into="orders"), "taken by a loaded table"),
        (canvas(into="clean"), "code of this job itself"),
        (canvas(source="nothing"), "no dataset shop.nothing"),
    ],
)
def test_what_cannot_be_published(shop, data, message):
    with pytest.raises(CheckFailed, match=message):
        shop.publish(data)


def test_the_impact_lists_schema_changes_and_the_jobs_that_they_break_and_changes_nothing(shop):
    job = shop.publish(canvas())
    shop.publish(activity(source="sales"))
    dated = {"id": "more", "op": "formula", "columns": {"customer": "CAST(customer AS TEXT)", "one": "1"}}
    change = canvas(keeping("customer", "day"), dated)
    impact = shop.impact(change)
    assert impact.changes == {
        "sales": [
            "Removed: amount (integer)",
            "Removed: region (text)",
            "Added: one (integer)",
            "Changed: customer, from integer to text",
        ]
    }
    assert [(broken.job, "“amount”" in broken.cause) for broken in impact.breakages] == [
        ("shop.activity", True)
    ]
    with pytest.raises(Invalid, match=r"would break shop\.activity"):
        shop.publish(change)
    assert (len(shop.dataset("sales").fields), job.revisions.count()) == (4, 1)
    assert not shop.impact(canvas(WEST)).needs_consent


def test_a_removed_output_keeps_its_rows_and_a_rollback_takes_it_up_again(shop):
    shop.publish(canvas())
    shop.run("clean")
    job = shop.publish(canvas(into="other"))
    assert (shop.dataset("sales").retired, len(shop.rows("sales"))) == (True, 5)
    gate.take_step(gate.roll_back(shop.user, job.revisions.get(number=1), job.stamp), gate.EXECUTION)
    assert (shop.dataset("sales").retired, shop.dataset("other").retired) == (False, True)
    deleting.delete_table(shop.user, shop.dataset("other"))
    shop.publish(activity(source="sales"))
    with pytest.raises(Invalid, match="no longer be written"):
        shop.publish(canvas(into="other"))


def test_an_earlier_date_never_replaces_a_later_dates_rows_unless_one_insists(shop):
    shop.publish(canvas(ONE_DAY))
    earlier = DAY - timedelta(1)
    assert [shop.run("clean", day).state for day in (DAY, earlier)] == ["succeeded", "superseded"]
    assert len(shop.rows("sales")) == 2
    assert shop.run("clean", earlier, insist=True).state == "succeeded"
    assert len(shop.rows("sales")) == 1


def test_a_canvas_that_does_not_depend_on_the_date_runs_for_any(shop):
    shop.publish(canvas())
    assert [shop.run("clean", day).state for day in (DAY, DAY - timedelta(1))] == ["succeeded"] * 2


def test_it_runs_as_its_owner_and_closes_only_the_outputs_that_a_closed_input_feeds(shop, teammate):
    payroll = shop.elsewhere(teammate, "finance").load(code="payroll")
    secret = {"id": "secret", "op": "input", "dataset": "finance.payroll"}
    shop.by(teammate).publish(with_nodes(canvas(), secret, output("secret", "pay")))
    assert shop.by(teammate).run("clean").state == "succeeded"
    assert [shop.dataset(code).restricted for code in ("sales", "pay")] == [False, True]
    assert not access.can(shop.project.service_account, Action.READ, payroll)


def test_nobody_adds_to_anothers_canvas_an_input_that_they_cannot_read_even_one_that_feeds_nothing(
    shop, teammate
):
    shop.elsewhere(shop.user, "finance").load(code="payroll")
    shop.publish(canvas())
    with pytest.raises(CheckFailed):
        shop.by(teammate).publish(
            with_nodes(canvas(), {"id": "peek", "op": "input", "dataset": "finance.payroll"})
        )


def test_a_dump_keeps_the_order_of_formulas_and_applies_as_no_change(shop):
    shop.publish(canvas({"id": "f", "op": "formula", "columns": {"zz": "amount * 2", "a": "zz + 1"}}))
    text = dump(shop.user, shop.project)
    assert [outcome.summary for outcome in apply(shop.user, text.encode())] == ["unchanged"]
    shop.run("clean")
    assert shop.rows("sales")[0][-2:] == (10, 11)


def test_putting_formulas_in_another_order_is_a_change(shop):
    formulas = {"amount": "amount * 2", "more": "amount + 1"}
    shop.publish(canvas({"id": "f", "op": "formula", "columns": formulas}))
    shop.publish(canvas({"id": "f", "op": "formula", "columns": dict(reversed(formulas.items()))}))
    shop.run("clean")
    assert shop.rows("sales")[0][-1] == 6


def test_a_run_of_an_old_revision_never_writes_what_the_job_has_given_up(shop):
    shop.publish(canvas())
    queued = shop.queue("clean")
    shop.publish(canvas(into="other"))
    deleting.delete_table(shop.user, shop.dataset("sales"))
    shop.load("n\n1\n", code="sales")
    Attempt.claim(queued.pk).execute()
    assert shop.rows("sales") == [(1,)]


def test_a_canvas_says_so_if_its_input_has_not_been_run_since_it_gained_a_field(shop):
    shop.publish(canvas(keeping("day")))
    shop.run("clean")
    shop.publish(canvas())
    shop.publish(canvas(code="next", source="sales", into="copy"))
    assert "Run its job first" in shop.run("next").error


@pytest.mark.parametrize("engine", LOCAL_ENGINES)
def test_a_querys_limit_keeps_the_order_of_its_input(shop, engine):
    largest = {"id": "s", "op": "sort", "by": [{"field": "amount", "direction": "desc"}]}
    shop.publish(
        canvas(largest, {"id": "q", "op": "sql", "sql": "SELECT amount FROM s WHERE amount < 17 LIMIT 2"})
    )
    shop.run("clean", engine=engine)
    assert shop.rows("sales") == [(13,), (11,)]


def test_a_sample_does_not_turn_on_a_floats_last_digits(shop):
    shop.publish(canvas({"id": "some", "op": "sample", "size": 5}))
    samples = []
    for last_digit in "01":
        shop.load("n,x\n" + "".join(f"{n},{n}.10000000000{last_digit}e0\n" for n in range(100)))
        shop.run("clean")
        samples.append([n for n, _ in shop.rows("sales")])
    assert samples[0] == samples[1]


def test_a_parameter_in_a_side_branch_does_not_stop_a_schedule(shop):
    aside = {"id": "aside", "op": "formula", "from": ["raw"], "columns": {"p": "${p}"}}
    assert shop.publish(with_nodes(canvas(schedule={"at": "02:00"}), aside)).next_planned
