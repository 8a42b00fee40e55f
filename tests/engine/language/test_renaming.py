import pytest

from tests.engine.language.support import MACROS
from workbench.engine.language.formulas import compile_formula
from workbench.engine.language.renaming import quoted, rename_in_formula, rename_in_query
from workbench.engine.relation import Relation
from workbench.engine.types import INTEGER, Field

INPUTS = {"orders": ["id", "amount"], "people": ["id", "name"]}


@pytest.mark.parametrize(
    ("text", "renames", "expected"),
    [
        ("QTY  *2 -- qty\n + length('qty')", {"qty": "数量"}, "数量  *2 -- qty\n + length('qty')"),
        ('"a b" + ${n} + c', {"a b": "ab", "c": 'the "c"'}, 'ab + ${n} + "the ""c"""'),
        ("a - b", {"a": "b", "b": "a"}, "b - a"),
        ("year(year)", {"year": "order"}, 'year("order")'),
        ('NOT"a b"AND true', {"a b": "x"}, "NOT x AND true"),
        ("list_transform([x], lambda x: x + 1)", {"x": "y"}, "list_transform([y], lambda x: x + 1)"),
        ("qty + (", {"qty": "n"}, "qty + ("),
    ],
)
def test_a_formula_keeps_all_but_the_names(text, renames, expected):
    assert rename_in_formula(text, renames) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "SELECT o.ID, p.id AS p -- id\nFROM orders o, people p",
            "SELECT o.no, p.id AS p -- id\nFROM orders o, people p",
        ),
        (
            "WITH c AS (SELECT * FROM orders) SELECT id FROM c",
            "WITH c AS (SELECT * FROM orders) SELECT no FROM c",
        ),
        (
            "SELECT id FROM (SELECT id + 1 AS id FROM orders)",
            "SELECT id FROM (SELECT no + 1 AS id FROM orders)",
        ),
        ("SELECT amount AS id FROM orders ORDER BY id", "SELECT amount AS id FROM orders ORDER BY id"),
        (
            "SELECT id FROM orders UNION SELECT id FROM people ORDER BY id",
            "SELECT no FROM orders UNION SELECT id FROM people ORDER BY no",
        ),
        (
            "FROM orders WHERE id IN (SELECT id FROM people)",
            "FROM orders WHERE no IN (SELECT id FROM people)",
        ),
        ("SELECT * EXCLUDE (id) FROM orders", "SELECT * EXCLUDE (no) FROM orders"),
        ("SELECT * REPLACE (-id AS id) FROM orders", "SELECT * REPLACE (-no AS no) FROM orders"),
        ("FROM orders a JOIN orders b USING (id)", "FROM orders a JOIN orders b USING (no)"),
        ("FROM orders JOIN people p USING (id)", "FROM orders JOIN people p ON orders.no = p.id"),
        ("PIVOT orders ON id IN (1) USING sum(amount)", "PIVOT orders ON no IN (1) USING sum(amount)"),
        ("FROM people p JOIN orders o ON o.id = p.id", "FROM people p JOIN orders o ON o.no = p.id"),
        ("SELECT id FROM orders WHERE", "SELECT id FROM orders WHERE"),
    ],
)
def test_a_query_changes_only_where_it_means_the_renamed_field(text, expected):
    assert rename_in_query(text, INPUTS, {"orders": {"id": "no"}}) == expected


@pytest.mark.parametrize(
    "name",
    ["plain", "数量", "Unit Price", "1st", "select", "date", "release", "if", "a.b", 'a"b', "金额（元）"],
)
def test_a_quoted_name_means_its_field(name):
    relation = Relation.scan([Field(name, INTEGER)])
    assert compile_formula(f"{quoted(name)} + 1", relation, MACROS).operands == relation.plan.columns
