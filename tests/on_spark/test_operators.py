"""The operators' own cases."""

import pytest

from tests.etl.operators import test_audits as audits
from tests.etl.operators import test_cast as casts
from tests.etl.operators import test_results as results
from tests.etl.operators import test_sample as samples
from tests.on_spark.support import again
from workbench.engine import execution


@pytest.fixture(autouse=True)
def every_plan_on_spark(spark, monkeypatch):
    monkeypatch.setattr(execution, "stream", lambda plan, *_: spark.cluster.rows(plan, spark))


test_results = again(results.test_an_operator_gives_these_rows)
test_casts = again(casts.test_a_value_is_kept_whole_or_counted_as_null)
test_spelling = again(casts.test_text_is_spelled_as_everywhere_else)
test_failed_cast = again(casts.test_a_failure_names_the_first_value_and_its_field)
test_sample = again(samples.test_a_sample_is_set_by_md5_of_the_seed_and_the_values_and_keeps_its_order)
test_join_counts = again(audits.test_a_join_counts_the_matched_and_unmatched_rows_of_each_side)
test_stray_pivot_value = again(audits.test_a_pivot_fails_on_a_value_that_has_no_column)
