from datetime import date

import pytest

from workbench.engine.language.queries import compile_query
from workbench.engine.macros import Macros
from workbench.engine.relation import Relation
from workbench.engine.types import INTEGER, Field
from workbench.engine.withholding import fields_needed


@pytest.mark.parametrize(
    ("query", "of_t", "of_u"),
    [
        ("SELECT count(*) FROM t CROSS JOIN u", "", ""),
        ("SELECT t.a FROM t JOIN u ON t.b = u.c WHERE u.a > 0", "ab", "ac"),
        ("SELECT u.* FROM t JOIN u USING (a)", "a", "abc"),
        ("WITH w AS (SELECT t.a FROM t) SELECT * FROM w", "a", ""),
        ("SELECT * FROM (SELECT t.a FROM t) w WHERE EXISTS (SELECT 1 FROM u WHERE u.b = w.a)", "a", "b"),
        ("SELECT (SELECT max(w.x) FROM (SELECT t.*) w(x)) FROM t", "abc", ""),
        ("WITH w AS (SELECT * FROM t WHERE b > 0), v AS (FROM w) SELECT v.a FROM v", "ab", ""),
        ("SELECT a FROM (SELECT *, b + 1 AS d FROM t) ORDER BY d", "ab", ""),
        ("WITH w AS (FROM t) SELECT x.a FROM w x JOIN w y ON x.a = y.c", "ac", ""),
        ("WITH w AS (FROM t) SELECT * FROM w", "abc", ""),
        ("WITH w AS (FROM t) SELECT x.* FROM w x", "abc", ""),
        ("WITH w AS (FROM t) SELECT CAST(w AS TEXT) AS r FROM w", "abc", ""),
        ("WITH w(x, y) AS (FROM t) SELECT y FROM w", "abc", ""),
        ("WITH w AS (FROM t) SELECT y FROM w AS v(x, y)", "abc", ""),
        ("WITH w AS (SELECT DISTINCT * FROM t) SELECT a FROM w", "abc", ""),
        ("WITH w AS (FROM t LIMIT 2) SELECT a FROM w", "abc", ""),
        ("WITH w AS (FROM t UNION FROM u) SELECT a FROM w", "abc", "abc"),
        ("WITH w AS (FROM t JOIN u USING (a)) SELECT b_1 FROM w", "abc", "abc"),
        ("SELECT b_1 FROM (SELECT 1 AS b, * FROM t)", "abc", ""),
        ("SELECT b_1 FROM (SELECT *, * FROM t)", "abc", ""),
        ("SELECT CAST(unnamed_subquery AS TEXT) AS r FROM (FROM t)", "abc", ""),
        ("SELECT DISTINCT * FROM t", "abc", ""),
        ("SELECT count(*) FROM t NATURAL JOIN u", "abc", "abc"),
    ],
)
def test_a_query_needs_the_fields_that_decide_its_result(query, of_t, of_u):
    tables = {name: Relation.scan([Field(each, INTEGER) for each in "abc"]) for name in "tu"}
    plan = compile_query(query, tables, Macros(date.min)).relation.plan
    assert fields_needed([plan], tables.items()) == {"t": set(of_t), "u": set(of_u)}
