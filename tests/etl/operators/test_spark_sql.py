"""Submission vets only what users write, so the operators' own SQL must all be known to Spark's rewrites."""

from dataclasses import replace

from tests.etl.operators.test_cast import CHANGES
from tests.etl.operators.test_results import CASES
from tests.etl.support import apply, column
from workbench.engine.spark.dialect import printed
from workbench.engine.spark.query import Query


def test_every_operator_can_be_put_in_spark_sql(tmp_path):
    nodes = [(case.op, case.settings, *(replace(each, rows=[]) for each in case.inputs)) for case in CASES]
    nodes += [("cast", {"fields": [{"field": "x", **change}]}, column(type)) for type, change, *_ in CHANGES]
    for node in nodes:
        table = apply(tmp_path, *node).table
        for plan in (table.relation.plan, *(audit.plan for audit in table.audits)):
            assert "SELECT" in printed(Query(plan, None, [each.id for each in plan.columns]).tree)
