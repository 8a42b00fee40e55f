import json

import pytest

from scheduling import definition_files
from scheduling.workflows.flow import nodes_of
from tests.workshop import canvas
from workbench.engine.errors import UserError

FAILING = {"id": "bad", "op": "formula", "columns": {"n": "CAST(region AS INTEGER)"}}
ENDLESS = {
    "id": "slow",
    "op": "sql",
    "sql": "SELECT max(a.range * b.range) AS n FROM range(1000000) a, range(1000000) b",
}


def amounts(shop, code="history"):
    at = [field.name for field in shop.dataset(code).fields].index("amount")
    return [row[at] for row in shop.rows(code)]


def refusal(publish, *arguments):
    with pytest.raises(UserError) as refused:
        publish(*arguments)
    return str(refused.value)


def states(run):
    return {id: node.state for id, node in nodes_of(run).items()}


def etl(shop, code, *steps, **changes):
    """Publishes a canvas, and gives a node that runs it as it is."""
    shop.publish(canvas(*steps, code=code, into=f"{code}_out", **changes))
    return {"id": code, "etl": code}


def apply(shop, *objects, project="shop"):
    text = json.dumps({"project": project, "objects": objects}).encode()
    return {outcome.reference: outcome for outcome in definition_files.apply(shop.user, text)}


def upstreams(shop, code):
    return {dependency.upstream.code: dependency.cycle for dependency in shop.job(code).dependencies.all()}
