"""What a Smart ETL node reads and writes."""

import random
from datetime import date

import pytest

from scheduling import actions, backfills, committing, undoing
from scheduling.attempts import Attempt
from scheduling.foreground import work_through
from scheduling.models import Backfill
from tests.scheduling.nights import march
from tests.workflows.support import amounts, refusal
from tests.workshop import TODAY, canvas, daily, workflow
from workbench.catalog import writing
from workbench.catalog.reading import NoRows
from workbench.engine.engines import LOCAL_ENGINES


def whole(**target):
    """A node that writes all the rows of `orders`."""
    return daily(into=target, inputs={})


def backfill(shop, first, last):
    steps = backfills.plan(shop.user, shop.job("nightly"), first, last, downstream=False)
    work_through(
        (started := backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL, foreground=True)).runs.all()
    )
    return started


def test_a_node_with_no_changes_writes_the_etls_own_output(shop):
    shop.publish(workflow({"id": "all", "etl": "clean"}))
    assert shop.run("nightly").state == "succeeded"
    assert amounts(shop, "sales") == [5, 7, 11, 13, 17]


@pytest.mark.parametrize("engine", LOCAL_ENGINES)
@pytest.mark.parametrize("clean", [None, TODAY])
def test_appending_a_day_again_leaves_each_days_rows_once(shop, clean, engine):
    shop.publish(workflow(daily(into={"clean": clean})))
    for day in (1, 9, 1):
        assert shop.run("nightly", march(day), engine=engine).state == "succeeded"
    assert amounts(shop) == [7, 5]
    with pytest.raises(NoRows):
        shop.rows("sales")


def test_24_hourly_appends_keep_24_batches_even_when_they_are_run_again(shop):
    shop.publish(workflow(schedule={"every": {"hours": 1}}))
    for _ in range(2):
        backfill(shop, march(9), march(9))
        assert amounts(shop) == [7] * 24


def test_a_date_is_not_added_twice_after_its_time_of_day_was_changed(shop):
    shop.publish(workflow())
    shop.run("nightly", march(9))
    for at in ("01:00", "02:00"):
        shop.publish(workflow(schedule={"at": at}))
        backfill(shop, march(9), march(9))
    assert amounts(shop) == [7]


def test_runs_with_other_parameters_are_not_reruns(shop):
    region = {"field": "region", "op": "eq", "value": "${region}"}
    shop.publish(workflow(daily(inputs={"raw": {"filter": region}})))
    for value in ("east", "west", "east"):
        shop.run("nightly", parameters={"region": value})
    assert amounts(shop) == [11, 13, 17, 5, 7]


def test_the_last_row_of_a_key_wins_and_replaces_the_stored_one(shop):
    shop.load("k,v\n1,a\n", "history")
    shop.load("k,v\n1,b\n1,c\n2,d\n2,e\n")
    shop.publish(workflow(whole(key=["k"])))
    node = shop.run("nightly").children.get()
    assert shop.rows("history") == [(1, "c"), (2, "e")]
    assert node.log.filter(text__contains="Left out 2 rows").exists()
    assert node.written.get().counts == (0, 1, 1)


def test_an_earlier_date_never_writes_over_a_key_that_a_later_one_wrote(shop):
    shop.publish(workflow(daily(into={"key": ["customer"]})))
    for day in (9, 1):
        shop.run("nightly", march(day), insist=True)
    assert amounts(shop) == [7]


def test_a_full_update_keeps_the_structure_and_gives_way_to_a_later_date(shop):
    shop.load("region,amount,note\nx,0.50,y\n", "history")
    mapped = {"mode": "full", "fields": {"customer": None, "day": None}, "empty": ["note"]}
    shop.publish(workflow(daily(into=mapped)))
    fields = shop.dataset("history").fields
    shop.run("nightly", march(9))
    assert shop.run("nightly", march(1)).state == "superseded"
    assert (shop.rows("history"), shop.dataset("history").fields) == ([("east", 7, None)], fields)
    assert shop.run("nightly", march(1), insist=True).state == "succeeded"
    assert amounts(shop) == [5]


def test_a_full_update_that_is_the_same_on_any_date_is_never_superseded(shop):
    region = {"field": "region", "op": "eq", "value": "${region}"}
    node = daily(into={"mode": "full"}, inputs={"raw": {"filter": region}})
    shop.publish(workflow(node, parameters={"region": "east"}))
    assert [shop.run("nightly", march(day)).state for day in (9, 1)] == ["succeeded"] * 2


def test_an_own_output_that_is_narrowed_by_date_gives_way_too(shop):
    shop.publish(workflow(daily(outputs={"out": "own"})))
    assert [shop.run("nightly", march(day)).state for day in (9, 1)] == ["succeeded", "superseded"]
    assert amounts(shop, "sales") == [7]


@pytest.mark.parametrize("rule", [None, {}, {"all": []}, {"any": []}])
def test_an_empty_cleaning_rule_deletes_nothing(shop, rule):
    shop.publish(workflow(daily(into={"clean": rule})))
    for day in (1, 9):
        shop.run("nightly", march(day))
    assert amounts(shop) == [5, 7]


def test_a_replaced_input_is_mapped_filtered_and_leaves_the_other_input_of_that_dataset_alone(shop):
    shop.load("extra,who,day,amount,region\nx,8,2024-03-10,1.5,north\ny,9,2024-03-10,2.5,south\n", "fresh")
    nodes = [
        *({"id": id, "op": "input", "dataset": "orders"} for id in ("a", "b")),
        {"id": "both", "op": "union", "from": ["a", "b"]},
        {"id": "out", "op": "output", "from": ["both"], "dataset": "sales"},
    ]
    shop.publish(canvas(nodes=nodes))
    change = {
        "dataset": "fresh",
        "fields": {"customer": "who"},
        "filter": {"field": "extra", "op": "eq", "value": "y"},
    }
    shop.publish(workflow(daily(inputs={"a": change})))
    shop.run("nightly")
    assert [row[0] for row in shop.rows("history")] == [9, 1, 1, 2, None, 2]


@pytest.mark.parametrize(
    ("target", "rows", "cause"),
    [
        ({"key": ["customer"]}, ",2024-03-10,1,east", "“customer”"),
        ({}, "1,2024-03-10,1.25,east", "1.25"),
        ({}, "x7,2024-03-10,1,east", "x7"),
    ],
)
def test_a_bad_row_fails_before_anything_changes(shop, target, rows, cause):
    shop.publish(workflow(daily(into=target)))
    shop.run("nightly", march(9))
    shop.load(f"customer,day,amount,region\n2,2024-03-10,3,west\n{rows}\n")
    run = shop.run("nightly")
    assert (run.state, amounts(shop)) == ("failed", [7])
    assert run.error.startswith("Node “add”: ")
    assert cause in run.error


@pytest.mark.parametrize(
    ("header", "cause"),
    [("customer,day,amount", "goes to “region”"), ("customer,day,amount,region,new", "no field “new”")],
)
def test_a_source_that_has_lost_or_gained_a_field_fails_the_run(shop, header, cause):
    shop.publish(workflow())
    shop.load(f"{header}\n1,2024-03-10,3\n")
    run = shop.run("nightly")
    assert (run.state, shop.rows("history")) == ("failed", [])
    assert cause in run.error


def test_a_failed_output_keeps_the_nodes_other_outputs_from_being_written(shop):
    nodes = [*canvas()["nodes"], {"id": "second", "op": "output", "from": ["raw"], "dataset": "second"}]
    shop.publish(canvas(nodes=nodes))
    shop.publish(
        workflow(
            daily(
                outputs={"out": {"dataset": "history"}, "second": {"dataset": "keyed", "key": ["customer"]}}
            )
        )
    )
    assert (shop.run("nightly").state, shop.rows("history")) == ("failed", [])


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (daily(outputs={}), "so say where it goes"),
        (daily(inputs={"typo": {"filter": TODAY}}), "has no input “typo”, only raw"),
        (daily(outputs={"out": "skip", "typo": "own"}), "has no output “typo”"),
        (daily(outputs={"out": "elsewhere"}), "'own' or 'skip'"),
        (daily(outputs={"out": {"mode": "full"}}), "Name the dataset"),
        (daily(inputs={"raw": {"dataset": "narrow"}}), "shop.narrow has no field “amount”"),
        (daily(inputs={"raw": {"dataset": "narrow", "fields": {"amount": "region"}}}), "ETL expects integer"),
        (daily(inputs={"raw": {"filter": TODAY | {"field": "dey"}}}), "Did you mean “day”"),
        (daily(into="narrow"), "Map “amount”, or ignore it"),
        (daily(into={"dataset": "narrow", "fields": {"amount": "day", "day": None}}), "but “day” of"),
        (daily(into={"dataset": "narrow", "new": True}), "exists already"),
        (daily(into="sales"), "output of another job"),
        (daily(into="clean"), "There is no dataset shop.clean"),
        (daily(into={"key": ["id"]}), "primary key of shop.history has “id”"),
        (daily(into={"fields": {"amont": "total"}}), "no field “amont”"),
        (daily(into={"fields": {"amount": "day"}}), "2 fields go to “day”"),
        (daily(into={"mode": "full", "clean": TODAY}), "takes no cleaning rule"),
        (daily(timeout=10**6), "at most 7,200 seconds"),
        (daily(timeout=0), "1 or more"),
        (daily(flags="prohibit"), "Did you mean “flag”"),
        (daily(etl="nothing"), "There is no job shop.nothing"),
        ({"id": "add", "job": "clean"}, "Name it with the key “etl”"),
        ({"id": "add"}, "one of the keys etl and job"),
    ],
)
def test_a_mistake_is_refused_with_its_cause_and_registers_nothing(shop, node, cause):
    shop.load("customer,day,region\n1,2024-03-10,east\n", "narrow")
    assert cause in refusal(shop.publish, workflow(node))
    assert not shop.project.datasets.filter(code="history").exists()
    assert shop.job("clean").follows is None


def test_two_writers_that_merged_with_the_same_rows_both_keep_theirs(shop, monkeypatch):
    shop.publish(canvas(code="other", into="other_out"))
    shop.publish(workflow())
    shop.publish(workflow(daily(etl="other"), code="rival"))
    prepare, overtaken = committing.Commit.__init__, []

    def overtake(*arguments):
        prepare(*arguments)
        if not overtaken:
            overtaken.append(True)
            shop.run("rival", march(1))

    monkeypatch.setattr(committing.Commit, "__init__", overtake)
    assert shop.run("nightly", march(9)).state == "succeeded"
    assert amounts(shop) == [5, 7]


def test_an_attempt_that_was_given_up_writes_nothing_beside_its_successor(shop):
    shop.publish(workflow())
    Attempt.claim((run := shop.queue("nightly")).pk).execute()
    given_up = Attempt.claim(run.children.get().pk)
    run.children.update(state="queued")
    shop.finish(run)
    given_up.execute()
    assert (shop.dataset("history").versions.count(), amounts(shop)) == (2, [11, 13])


def test_a_parameter_that_is_empty_cleans_nothing_and_one_that_is_unused_changes_no_rerun(shop):
    shop.publish(workflow(daily(into={"clean": {"field": "region", "op": "contains", "value": "${part}"}})))
    for more in ({}, {"typo": "1"}):
        shop.run("nightly", parameters={"part": "x"} | more)
    assert "${part} has no value" in shop.run("nightly", march(9), parameters={"part": ""}).error
    assert amounts(shop) == [11, 13]


def test_a_key_is_neither_set_nor_restored_over_rows_that_break_it(shop):
    shop.load("customer,day,amount,region\n1,2024-03-01,5,east\n1,2024-03-02,5,east\n", "history")
    keyed = workflow(daily(into={"key": ["customer"]}))
    assert "customer = " in refusal(shop.publish, keyed)
    shop.load("customer,day,amount,region\n1,2024-03-01,5,east\n", "history")
    shop.publish(keyed)
    assert "customer = " in refusal(
        undoing.restore, shop.user, shop.dataset("history").versions.get(number=1), 2
    )


def test_a_registered_table_has_its_name_path_key_and_the_outputs_comments_and_sharding(shop):
    shop.publish(
        canvas(
            nodes=[
                canvas()["nodes"][0],
                canvas()["nodes"][1] | {"accelerate": ["day"], "comments": {"day": "When"}},
            ]
        )
    )
    shop.publish(
        workflow(daily(into={"name": "Kept", "folder": "A/B", "key": ["on"], "fields": {"day": "on"}}))
    )
    table = shop.dataset("history")
    assert (table.name, table.folder, table.primary_key, table.partition_by) == (
        "Kept",
        "A/B",
        ["on"],
        ["on"],
    )
    assert table.notes.get(name="on").comment == "When"


def test_undoing_a_write_marks_the_runs_that_it_drops_and_can_be_taken_back(shop):
    shop.publish(workflow())
    runs = [shop.run("nightly", march(day)) for day in (1, 9, 10)]
    versions = shop.dataset("history").versions

    def undone():
        return [type(run).objects.get(pk=run.pk).undone for run in runs]

    assert [each.number for each in writing.dropped_by(versions.get(number=2))] == [3, 4]
    assert "written again" in refusal(undoing.restore, shop.user, versions.get(number=2), 3)
    undoing.restore(shop.user, versions.get(number=2), 4)
    assert (amounts(shop), undone()) == ([5], [False, True, True])
    undoing.restore(shop.user, versions.get(number=3), 5)
    assert (amounts(shop), undone()) == ([5, 7], [False, False, True])
    shop.run("nightly", march(9))
    assert amounts(shop) == [5, 7]


@pytest.mark.parametrize("keyed", [False, True])
def test_random_runs_reruns_failures_and_restores_agree_with_a_model(shop, keyed):
    chance, history, kept = random.Random(keyed), [], {1: []}
    shop.load("k,day,v\n0,2024-03-01,0\n")
    shop.publish(workflow(daily(into={"key": ["k"]} if keyed else {})))
    for step in range(25):
        day, fate = date(2024, 3, chance.randint(1, 4)), chance.choice("wwwwcfr")
        batch = [(chance.randint(1, 6), day, 100 * step + n) for n in range(chance.randint(1, 4))]
        lines = [",".join(map(str, row)) for row in batch] + [f"1,{day},0.5"] * (fate == "f")
        shop.load("\n".join(["k,day,v", *lines]))
        versions = shop.dataset("history").versions
        if fate == "r" and len(kept) > 1:
            history = kept[number := chance.choice(list(kept)[:-1])]
            undoing.restore(shop.user, versions.get(number=number), max(kept))
        elif fate == "c":
            Attempt.claim((run := shop.queue("nightly", day)).pk).execute()
            attempt = Attempt.claim(run.children.get().pk)
            actions.cancel(shop.user, run)
            attempt.execute()
        elif shop.run("nightly", day).state == "failed":
            assert fate == "f"
        elif keyed:
            later = {k for k, written, _ in history if written > day}
            last = {row[0]: row for row in batch if row[0] not in later}
            history = [row for row in history if row[0] not in last] + [
                r for r in batch if r in last.values()
            ]
        else:
            history = [row for row in history if row[1] != day] + batch
        kept[versions.count()] = history
        assert shop.rows("history") == history
