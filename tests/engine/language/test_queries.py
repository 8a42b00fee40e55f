from datetime import date
from decimal import Decimal

import pytest

from tests.engine.language.support import MACROS, fault
from tests.engine.support import on_both_engines
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.language.queries import compile_query

RESULTS = [
    ("SELECT id FROM ORDERS ORDER BY amount DESC; -- NULL last", [(2,), (3,), (1,), (4,)]),
    ("SELECT id FROM orders LIMIT 2", [(1,), (2,)]),
    ("SELECT * FROM (SELECT id FROM orders ORDER BY amount DESC LIMIT 1)", [(2,)]),
    ("WITH top AS (FROM orders ORDER BY id DESC) SELECT id FROM top WHERE id < 4 LIMIT 2", [(3,), (2,)]),
    ("SELECT DISTINCT ON (customer) customer, id FROM orders", [(1, 1), (2, 3), (None, 4)]),
    ("SELECT id FROM orders QUALIFY row_number() OVER (ORDER BY amount DESC) = 1", [(2,)]),
    (
        "SELECT id, sum(amount) OVER w FROM orders WHERE id IN (2, 3) "
        "WINDOW w AS (ORDER BY amount ROWS UNBOUNDED PRECEDING) ORDER BY id",
        [(2, Decimal(5)), (3, Decimal(10))],
    ),
    (
        "SELECT customer, row_number() OVER (ORDER BY max(amount)) FROM orders GROUP BY 1 ORDER BY 2",
        [(1, 1), (2, 2), (None, 3)],
    ),
    ("SELECT string_agg(name, '+'), list(name)[1] FROM people", [("Ada+Bo", "Ada")]),
    ("SELECT string_agg(DISTINCT customer::TEXT, '/') FROM orders", [("1/2",)]),
    ("SELECT avg(amount), sum(id) / count(*), sum(id) % 0 FROM orders", [(3.75, 2.5, None)]),
    ("SELECT median(amount) FROM orders WHERE id < 3", [(3.125,)]),
    (
        "SELECT name, sum(amount) FROM orders JOIN people USING (customer) GROUP BY ALL ORDER BY ALL",
        [("Ada", Decimal("6.25")), ("Bo", Decimal(5))],
    ),
    ("SELECT id FROM orders o WHERE NOT EXISTS (FROM people p WHERE p.customer = o.customer)", [(4,)]),
    ("SELECT * EXCLUDE (customer) FROM people UNION SELECT 'Al' ORDER BY 1", [("Ada",), ("Al",), ("Bo",)]),
    (
        "WITH orders AS (SELECT max(day) AS d, max(id) AS n FROM orders) SELECT d + n FROM orders",
        [(date(2024, 3, 14),)],
    ),
    ("SELECT day + INTERVAL 1 DAY AS next, next - day FROM orders WHERE id = 1", [(date(2024, 3, 9), 1)]),
    ("SELECT DATE '2024-01-31' + i FROM range(1, 2) AS r(i)", [(date(2024, 2, 1),)]),
    (
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT sum(n) FROM r",
        [(6,)],
    ),
    ("VALUES (1, 'a')", [(1, "a")]),
    ("(SELECT id FROM orders) LIMIT 1", [(1,)]),
    ("PIVOT people ON name IN ('Ada', 'Bo') USING max(customer)", [(1, 2)]),
]

FAULTS = [
    ("SELECT id FROM orders WHERE", "missing after", "WHERE"),
    ("SELECT id,\n  amont FROM orders", "Did you mean “amount”?", "amont"),
    ("SELECT o.nope FROM orders o", "no field “o.nope”", "o.nope"),
    ("SELECT x.id FROM orders", "No table in FROM is called “x”", "x.id"),
    ("SELECT * FROM ordrs", "Did you mean “orders”?", "ordrs"),
    ("SELECT customer FROM orders, people", "More than one table", "customer"),
    ("SELECT id, day FROM orders GROUP BY id", "must be in GROUP BY", "day"),
    ("SELECT id, day AS ID FROM orders", "two fields named “ID”", "day AS ID"),
    ("SELECT * FROM orders, people", "two fields named “customer”", "*"),
    ("SELECT list(id) AS ids FROM orders", "“ids” is a list", "list(id) AS ids"),
    ("SELECT year(name) FROM people", "does not work on (text)", "year(name)"),
    ("SELECT id FROM orders JOIN people ON id = name", "Text cannot be compared", "id = name"),
    ("FROM (orders JOIN people ON name = id)", "Text cannot be compared", "name = id"),
    ("FROM orders WHERE id IN (SELECT name FROM people)", "Text cannot", "id IN (SELECT name FROM people)"),
    ("FROM people NATURAL JOIN (SELECT 1 AS name)", "text on one side", "1 AS name"),
    ("PIVOT people ON name", "Pivot operator", "people ON name"),
]


@on_both_engines
@pytest.mark.parametrize(("text", "expected"), RESULTS)
def test_a_query_gives_the_same_rows_on_every_run(inputs, engine, text, expected):
    assert rows(compile_query(text, inputs, MACROS).relation.plan, engine) == expected


@pytest.mark.parametrize(("text", "words", "blamed"), FAULTS)
def test_a_fault_is_explained_at_its_place(inputs, text, words, blamed):
    message, piece = fault(compile_query, text, inputs)
    assert words in message
    assert piece == blamed


@on_both_engines
def test_a_sum_too_large_for_an_integer_fails_the_run(inputs, engine):
    query = compile_query("SELECT sum(9223372036854775807 - id) FROM orders", inputs, MACROS)
    with pytest.raises(UserError, match="too large"):
        rows(query.relation.plan, engine)


def test_results_have_our_types_and_sensible_names(inputs):
    text = "SELECT sum(id), sum(amount), sum(amount * 2), count(*), avg(id), 1, NULL FROM orders"
    assert [f"{f.name} {f.type}" for f in compile_query(text, inputs, MACROS).relation.fields] == [
        "sum_id integer",
        "sum_amount decimal(38,2)",
        "sum_amount_2 decimal(38,2)",
        "count integer",
        "avg_id float",
        "column_6 integer",
        "column_7 text",
    ]


@pytest.mark.parametrize(
    ("text", "ordered"),
    [
        ("SELECT id FROM orders", False),
        ("SELECT id FROM orders ORDER BY day", True),
        ("SELECT id + 1 FROM (FROM orders ORDER BY day)", True),
        ("SELECT DISTINCT id FROM (FROM orders ORDER BY day)", False),
    ],
)
def test_a_query_says_whether_its_rows_have_an_order(inputs, text, ordered):
    assert compile_query(text, inputs, MACROS).ordered is ordered


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("SELECT * REPLACE (1 AS customer) FROM people", {"Name": ("people", "Name")}),
        (
            "WITH c AS (SELECT name AS who, id, id + 1 AS n FROM orders JOIN people USING (customer)) FROM c",
            {"who": ("people", "Name"), "id": ("orders", "id")},
        ),
        ("SELECT customer FROM orders UNION SELECT customer FROM people", {}),
        (
            "SELECT p.* RENAME (name AS n), max(id) FROM people p, orders GROUP BY ALL",
            {"customer": ("people", "customer"), "n": ("people", "Name")},
        ),
    ],
)
def test_fields_that_pass_through_are_traced_to_their_inputs(inputs, text, passed):
    assert compile_query(text, inputs, MACROS).passed == passed
