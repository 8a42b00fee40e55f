"""Canvases, SQL nodes and incremental writes, by the tests that hold for them in the worker."""

import pytest

from tests.catalog import tables
from tests.catalog import test_merging_model as merging_model
from tests.etl.canvas import test_kind as canvases
from tests.etl.sql import test_writes as scripts
from tests.on_spark.support import again
from tests.workflows import test_writes as workflows
from tests.workshop import Workshop, canvas
from workbench.catalog import merging
from workbench.engine.execution import stream
from workbench.engine.relation import Relation
from workbench.engine.store import Store


@pytest.fixture
def shop(shop, request):
    shop.load()
    if request.function.__module__ == workflows.__name__:
        shop.publish(canvas())
    return shop


test_canvas = again(canvases.test_a_run_writes_each_output_and_counts_each_node)
test_canvas_order = again(canvases.test_a_querys_limit_keeps_the_order_of_its_input)
test_canvas_commit = again(canvases.test_outputs_commit_together)

test_named_partition = again(scripts.test_the_named_partition_is_replaced_even_with_no_rows)
test_mixed_partitions = again(scripts.test_static_and_dynamic_partitions_mix)
test_script_rerun = again(scripts.test_a_rerun_replaces_all_that_it_added_in_one_version)
test_own_rows = again(scripts.test_a_rerun_does_not_see_the_rows_that_it_takes_back)
test_rewritten_rows = again(scripts.test_a_rerun_keeps_the_rows_that_it_only_rewrote)
test_statements = again(scripts.test_later_statements_see_what_earlier_ones_wrote)
test_later_date = again(scripts.test_a_full_write_never_replaces_a_later_dates)
test_misfit = again(scripts.test_a_value_that_does_not_fit_fails_the_whole_script)
test_upsert = again(scripts.test_a_table_with_a_key_is_upserted)
test_from_nothing = again(scripts.test_or_replace_with_fields_starts_from_nothing)
test_values = again(scripts.test_a_value_is_only_a_value)
test_rival = again(scripts.test_a_writer_that_came_first_is_merged_with)

test_last_of_a_key = again(workflows.test_the_last_row_of_a_key_wins_and_replaces_the_stored_one)
test_bad_row = again(workflows.test_a_bad_row_fails_before_anything_changes)
test_given_up = again(workflows.test_an_attempt_that_was_given_up_writes_nothing_beside_its_successor)


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_writes_agrees_with_the_model(
    project, owner, storage, spark, tmp_path, monkeypatch, seed
):
    def from_files(stage, target, fields, given, mapping, stage_batch=merging.stage_batch):
        plan = Relation.scan(fields, Store(tmp_path).write(fields, given)).plan
        return stage_batch(stage, target, fields, stream(plan, budget=spark), mapping)

    monkeypatch.setattr(merging, "stage_batch", from_files)
    monkeypatch.setattr(tables, "Budget", lambda: spark)
    monkeypatch.setattr("workbench.engine.spark.executor.FILE_ROWS", 5)
    monkeypatch.setattr(merging_model, "WRITES", 10)
    merging_model.test_any_sequence_of_writes_agrees_with_the_model(
        Workshop(project, owner, tmp_path), storage, monkeypatch, seed
    )
