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
        ("SELECT DISTINCT * FROM t", "abc", ""),
        ("SELECT count(*) FROM t NATURAL JOIN u", "abc", "abc"),
    ],
)
def test_a_query_needs_the_fields_that_decide_its_result(query, of_t, of_u):
    tables = {name: Relation.scan([Field(each, INTEGER) for each in "abc"]) for name in "tu"}
    plan = compile_query(query, tables, Macros(date.min)).relation.plan
    assert fields_needed([plan], tables.items()) == {"t": set(of_t), "u": set(of_u)}
