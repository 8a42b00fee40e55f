from datetime import date

import pytest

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
