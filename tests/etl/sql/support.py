import json
from datetime import date

import pytest

from scheduling import definition_files, jobs
from scheduling.submission import CHECKS
from scheduling.submission.subject import Submission
from tests.workshop import definition
from workbench.engine.errors import Invalid

LOG = "CREATE TABLE IF NOT EXISTS log (n INTEGER);"
DAILY = "CREATE TABLE IF NOT EXISTS daily (n INTEGER) PARTITIONED BY (ds TEXT);"
TODAYS = "SELECT amount FROM orders WHERE day = ${bizdate}"


def node(sql, **changes):
    return {"kind": "sql", "code": "script", "sql": sql} | changes


def run(shop, day=10, state="succeeded", code="script", **options):
    done = shop.run(code, date(2024, 3, day), **options)
    assert done.state == state, done.error
    return done


def result(shop, sql, table, **options):
    shop.publish(node(sql))
    run(shop, **options)
    return shop.rows(table)


def numbers(shop, table="log"):
    return [row[0] for row in shop.rows(table)]


def findings(shop, sql, **changes):
    """Each message, with the text that it points at."""
    with pytest.raises(Invalid) as refused:
        shop.publish(node(sql, **changes))
    return [(each.message, each.span and sql[slice(*each.span)]) for each in refused.value.findings]


def function(code="net", sql="price * (1 - rate)", parameters=("price", "rate"), **changes):
    return {"kind": "function", "code": code, "sql": sql, "parameters": list(parameters)} | changes


def resource(sql, code="common"):
    return {"kind": "resource", "code": code, "sql": sql}


def template(sql, **changes):
    return {"kind": "template", "code": "pattern", "sql": sql} | changes


def lines(shop, check, data):
    """The cells, verdict and messages of each line that a check lists."""
    job = shop.project.jobs.filter(code=data["code"]).first()
    job = job or jobs.save_draft(shop.user, shop.project, definition(data), jobs.NEW)
    report = CHECKS[check](Submission(shop.user, job, job.pin(definition(data), shop.user)))
    return [(list(each.cells), each.verdict, [f.message for f in each.findings]) for each in report.lines]


def apply(shop, *objects):
    return definition_files.apply(shop.user, json.dumps({"project": "shop", "objects": objects}).encode())
