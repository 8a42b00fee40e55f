"""Each standard, with SQL that breaks it and SQL that only looks as if it did. «» mark what is blamed."""

import re

import pytest

from scheduling.code import Query
from scheduling.standards.rules import STANDARDS
from scheduling.standards.scans import Scan
from workbench.catalog.models import Dataset
from workbench.projects.models import Project


def table(code, fields, project=None, **more):
    schema = [field.split(":") for field in fields.split()]
    return Dataset(project=project or Project(code="shop"), code=code, schema=schema, **more)


SOURCES = {
    "orders": table("orders", "id:integer customer:integer amount:integer day:date moment:timestamp"),
    "people": table("people", "customer:integer city:text", primary_key=["customer"]),
    "snaps": table("snaps", "customer:integer plan:text ds:text", partition_by=["ds"]),
    "shop.orders": table("orders", "id:integer moment:timestamp"),
    "shop_dev.orders": (DEV := table("orders", "id:integer", Project(code="shop_dev", production_id=1))),
    "here": DEV,
}
BOTH = "SELECT 1 FROM orders o LEFT JOIN people p ON p.customer = o.customer"
NOT_IN = "SELECT 1 FROM people WHERE"
CASES = {
    "null_comparison": [
        "SELECT 1 FROM orders WHERE «amount = NULL» OR «NULL <> day»",
        "SELECT 1 FROM orders WHERE id NOT IN (1, «NULL»)",
        "SELECT CASE id WHEN «NULL» THEN 1 ELSE NULL END FROM orders",
        "SELECT CASE id WHEN 1 THEN NULL END FROM orders WHERE id IS NULL OR id IS DISTINCT FROM NULL",
        "SELECT 1 FROM people WHERE city = 'NULL'",
    ],
    "not_in_nullable": [
        f"{NOT_IN} «customer NOT IN (SELECT customer FROM orders)»",
        f"{NOT_IN} NOT («customer IN (SELECT customer FROM orders WHERE amount > 0)»)",
        f"{NOT_IN} «customer NOT IN (SELECT 1 UNION ALL SELECT id FROM unknown)»",
        f"{NOT_IN} «customer NOT IN (SELECT p.customer FROM orders o LEFT JOIN people p ON TRUE)»",
        f"{NOT_IN} customer IN (SELECT customer FROM orders) AND customer NOT IN (1, 2)",
        f"{NOT_IN} customer NOT IN (SELECT customer FROM orders WHERE customer IS NOT NULL)",
        f"{NOT_IN} customer NOT IN (SELECT o.id FROM orders o WHERE id > 0 AND amount = 1)",
        f"{NOT_IN} customer NOT IN (SELECT o.id FROM orders o JOIN snaps s ON s.customer = o.id)",
        f"{NOT_IN} customer NOT IN (SELECT coalesce(id, 0) FROM orders)",
        "SELECT 1 FROM orders WHERE customer NOT IN (SELECT customer FROM people)",
        f"WITH k AS (SELECT id FROM orders WHERE id IS NOT NULL) {NOT_IN} customer NOT IN (SELECT id FROM k)",
        f"{NOT_IN} customer NOT IN (SELECT n FROM (VALUES (1), (2)) v(n))",
    ],
    "join_without_condition": [
        "SELECT 1 FROM orders, «people» WHERE amount > 1 AND city = 'York'",
        "SELECT 1 FROM orders o JOIN «people p» ON o.id = o.customer",
        "SELECT 1 FROM orders o, (SELECT city FROM people) «c»",
        "SELECT 1 FROM orders o, people p WHERE o.customer = p.customer",
        "SELECT 1 FROM orders, unknown WHERE id = other_id",
        "SELECT 1 FROM orders CROSS JOIN people JOIN snaps ON TRUE",
        "SELECT 1 FROM orders JOIN people USING (customer) NATURAL JOIN snaps",
        "WITH t AS (SELECT sum(amount) AS total FROM orders) SELECT amount / total FROM t, orders",
        "SELECT 1 FROM orders, (SELECT city FROM people LIMIT 1), (SELECT 1), unnest([1, 2]), range(3)",
        "SELECT 1 FROM orders o, (SELECT city FROM people p WHERE p.customer = o.customer)",
    ],
    "outer_join_undone": [
        f"{BOTH} WHERE amount > 0 AND «p.city = 'York'»",
        f"{BOTH} WHERE «city IN ('York') OR city NOT LIKE 'L%'»",
        f"{BOTH} WHERE «p.city IS NOT NULL»",
        f"{BOTH} WHERE p.customer IS NULL",
        f"{BOTH} WHERE p.city = 'York' OR p.city IS NULL",
        f"{BOTH} WHERE coalesce(p.city, '') <> 'York' AND (o.amount > 1 OR p.city = 'York')",
        f"{BOTH} AND p.city = 'York' WHERE o.amount > 1",
        "SELECT 1 FROM orders LEFT JOIN people USING (customer) WHERE customer > 1",
        "SELECT 1 FROM orders LEFT JOIN unknown u ON u.id = customer WHERE amount > 1",
    ],
    "futile_condition": [
        "SELECT 1 FROM orders o JOIN people p ON «o.customer = O.Customer»",
        "SELECT 1 FROM orders WHERE id = 1 AND amount = 2 AND «id = 2»",
        "SELECT 1 FROM people WHERE city <> 'York' OR «city <> 'Leeds'»",
        "SELECT 1 FROM orders WHERE 1 = 1 AND (id = 1 OR id = 2) AND id <> 3 AND id <> 4",
        "SELECT 1 FROM orders a, orders b WHERE a.id = b.id AND a.id = 1 AND b.id = 2 AND a.id = ${id}",
    ],
    "mixed_and_or": [
        "SELECT 1 FROM orders WHERE amount > 1 AND id = 1 «OR» id = 2 OR id = 3",
        "SELECT 1 FROM orders WHERE amount > 1 AND (id = 1 OR id = 2)",
        "SELECT 1 FROM orders WHERE (amount > 1 AND id = 1) OR id BETWEEN 2 AND 3",
    ],
    "date_on_timestamp": [
        "SELECT 1 FROM orders WHERE «moment BETWEEN '2024-03-01' AND '2024-03-10'»",
        "SELECT 1 FROM shop.orders WHERE «moment <= ${bizdate}» OR «DATE '${yyyy-MM-dd}' >= moment»",
        "SELECT 1 FROM (SELECT moment AS t, day FROM orders) WHERE «t = day»",
        "SELECT 1 FROM orders WHERE moment >= '2024-03-01' AND moment < '2024-03-11' AND moment <= '${end}'",
        "SELECT 1 FROM orders WHERE CAST(moment AS DATE) = ${bizdate} AND day <= '2024-03-10'",
        "SELECT 1 FROM orders WHERE moment BETWEEN '2024-03-01' AND '${yyyy-MM-dd} 23:59:59'",
    ],
    "fixed_date": [
        "SELECT 1 FROM orders WHERE day = «'2024-03-10'» OR CAST(moment AS DATE) = «DATE '2024-03-10'»",
        "SELECT 1 FROM snaps WHERE ds = «'20240310'»",
        "SELECT 1 FROM orders WHERE day >= '2020-01-01' AND day = ${bizdate} AND id = 20240310",
        "SELECT CASE WHEN day = '2024-03-10' THEN 1 END FROM orders WHERE day = '9999-12-31'",
    ],
    "no_partition_filter": [
        "SELECT ds FROM «snaps» WHERE plan = 'paid'",
        "SELECT 1 FROM snaps WHERE DS = ${bizdate}",
        "WITH s AS (SELECT ds AS d FROM snaps) SELECT 1 FROM s WHERE d > '2024'",
        "SELECT 1 FROM orders o LEFT JOIN snaps s ON s.ds = ${bizdate} AND s.customer = o.customer",
        "WITH snaps AS (SELECT 1) SELECT 1 FROM snaps, orders",
    ],
    "development_catalog": ["SELECT 1 FROM «shop_dev.orders»", "SELECT 1 FROM here, shop.orders"],
    "unused_cte": [
        "WITH «a» AS (SELECT 1), b AS (SELECT 2) SELECT * FROM b",
        "WITH a AS (SELECT 1), b AS (SELECT * FROM A) SELECT (SELECT 1 FROM b)",
    ],
    "unordered_window": [
        "SELECT «lag(amount) OVER (PARTITION BY customer)» FROM orders",
        "SELECT rank() OVER (ORDER BY id), row_number() OVER (), sum(amount) OVER () FROM orders",
        "SELECT lag(amount) OVER w FROM orders WINDOW w AS (ORDER BY day)",
    ],
    "select_star": [
        "SELECT «*» FROM orders",
        "WITH a AS (SELECT «o.*», p.city FROM orders o, people p) SELECT * FROM a",
        "SELECT id FROM orders UNION ALL SELECT «*» FROM unknown",
        "WITH a AS (SELECT id FROM (SELECT * FROM orders)) SELECT * FROM a",
        "SELECT count(*), 2 * 3 FROM orders WHERE EXISTS (SELECT * FROM people)",
        "SELECT * FROM (VALUES (1)) v(n), range(3)",
    ],
    "limit_without_order": [
        "SELECT id FROM orders «LIMIT 10»",
        "SELECT id FROM (SELECT id FROM orders «limit 5») ORDER BY id",
        "SELECT id FROM orders ORDER BY amount LIMIT 10",
        "SELECT id FROM (SELECT id FROM orders ORDER BY amount) LIMIT 10",
        "SELECT (SELECT city FROM people LIMIT 1) FROM orders LIMIT 0",
    ],
    "union_without_all": [
        "SELECT 1 UNION ALL SELECT 2 «UNION» SELECT 3",
        "SELECT 1 UNION DISTINCT SELECT 2 EXCEPT SELECT 3",
    ],
    "natural_join": ["SELECT 1 FROM orders «NATURAL» JOIN people", BOTH],
    "field_by_position": [
        "SELECT id, day FROM orders GROUP BY «1», 2 ORDER BY id, «2» DESC",
        "SELECT id, row_number() OVER (ORDER BY 1) FROM orders GROUP BY ALL ORDER BY id + 1",
    ],
}
BY_CODE = {each.code: each for each in STANDARDS}


def marked(code, sql, writes=True):
    tables = {name: name for name in (*SOURCES, "unknown")}
    breaches = BY_CODE[code].find(Scan(Query(sql, 0, tables, writes), SOURCES))
    for start, end in sorted((span for _, span in breaches), reverse=True):
        sql = f"{sql[:start]}«{sql[start:end]}»{sql[end:]}"
    return sql


@pytest.mark.parametrize("code", BY_CODE)
def test_a_standard_blames_what_breaks_it_and_nothing_else(code):
    assert {"«" in case for case in CASES[code]} == {True, False}
    assert [marked(code, re.sub("[«»]", "", case)) for case in CASES[code]] == CASES[code]


@pytest.mark.parametrize("code", ["select_star", "limit_without_order", "fixed_date"])
def test_a_query_that_writes_nothing_is_free_to_look_around(code):
    sql = "SELECT * FROM orders WHERE day = '2024-03-10' LIMIT 5"
    assert marked(code, sql, writes=False) == sql != marked(code, sql)
