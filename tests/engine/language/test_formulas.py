from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.engine.language.support import MACROS, SALE, computed, fault
from tests.engine.support import on_both_engines
from workbench.engine.errors import UserError
from workbench.engine.language.formulas import compile_formula
from workbench.engine.relation import Relation
from workbench.engine.types import FLOAT, INTEGER, Field

VALUES = [
    ("quantity + 数量 -- both", "integer", 9),
    ("""upper("full name") || '!';""", "text", "ADA!"),
    ("NULL", "text", None),
    ("Quantity > 5 AND code IN ('7', '8')", "boolean", True),
    ("Quantity / 4", "float", 1.5),
    ("UnitPrice / 2", "float", 1.275),
    ("Quantity / zero", "float", None),
    ("Quantity // zero", "integer", None),
    ("Quantity % 0", "integer", None),
    ("mod(Quantity, zero)", "integer", None),
    ("coalesce(half % zero, half / 0.0, -1)", "float", -1.0),
    ("round(half)", "float", 3.0),
    ("CAST(half AS INTEGER)", "integer", 3),
    ("TRY_CAST(-half AS BIGINT)", "integer", -3),
    ("CAST(half / 20 AS DECIMAL(5, 2))", "decimal(5,2)", Decimal("0.13")),
    ("round(UnitPrice, 1)", "decimal(18,1)", Decimal("2.6")),
    ("'9007199254740993'::INT", "integer", 9007199254740993),
    ("CAST('0.1' AS REAL)", "float", 0.1),
    ("2000000000 + 2000000000", "integer", 4_000_000_000),
    ("CASE WHEN Quantity > 0 THEN 100000 END * 100000", "integer", 10**10),
    ("Quantity * UnitPrice", "decimal(37,3)", Decimal("15.300")),
    ("large * UnitPrice", "decimal(37,6)", Decimal("2549999999999999.997450")),
    ("10 * large", "decimal(29,3)", Decimal("9999999999999999.990")),
    ("large + large", "decimal(19,3)", Decimal("1999999999999999.998")),
    ("day + Quantity", "date", date(2024, 3, 16)),
    ("day - (1 + 1)", "date", date(2024, 3, 8)),
    ("day - INTERVAL 1 MONTH", "date", date(2024, 2, 10)),
    ("day + Quantity * INTERVAL '1 week' - day", "integer", 42),
    ("day + INTERVAL 2 HOUR", "timestamp", datetime(2024, 3, 10, 2)),
    ("sold + INTERVAL 1 DAY", "timestamp", datetime(2024, 3, 11, 14, 30)),
    ("date_trunc('year', day)", "date", date(2024, 1, 1)),
    ("CAST(sold AS DATE) = '2024-03-10'", "boolean", True),
    ("lpad(code, 数量, '0')", "text", "007"),
    ("list_transform(string_split('a,b', ','), lambda x: x || code)[2]", "text", "b7"),
]

FAULTS = [
    ("  ", "is empty", None),
    ("Quantity +", "missing after", "+"),
    ("'数量' || (1 + ) * 2", "not expected", ")"),
    ("Full Name", "double quotes", "Name"),
    ("1, 2", "not expected", ","),
    ("1; 2", "only one formula", ";"),
    ("code || 'open", "never closed", "'open"),
    ("'a\0'", "cannot be used", "\0"),
    ("${bizdate} +\n quantty", "Did you mean “Quantity”?", "quantty"),
    ('code = "yes"', "single quotes", '"yes"'),
    ("uper(code)", "Did you mean “upper”?", "uper(code)"),
    ("1 + sum(Quantity)", "Group operator", "sum(Quantity)"),
    ("lag(Quantity) OVER ()", "Window operator", "lag(Quantity) OVER ()"),
    ("(SELECT 1)", "SQL operator", "SELECT"),
    ("(FROM range(3))", "SQL operator", "(FROM range(3))"),
    ("unnest([1, 2])", "SQL operator", "unnest([1, 2])"),
    ("COLUMNS('a')", "Name each field", "COLUMNS('a')"),
    ("zero = 0 AND code = 7", "Text cannot be compared with a number", "code = 7"),
    ("Quantity IN (1, '6')", "Text cannot be compared", "Quantity IN (1, '6')"),
    ("CASE trim(code) WHEN 7 THEN 1 END", "Text cannot be compared", "CASE trim(code) WHEN 7 THEN 1 END"),
    ("2 * (code + 1)", "“+” does not work on (text, integer)", "code + 1"),
    ("coalesce(Quantity, code)", "Cannot mix integer and text", "coalesce(Quantity, code)"),
    ("string_split(code, ',')", "is a list", "string_split(code, ',')"),
    ("sold - sold", "date_diff", "sold - sold"),
    ("encode(code)", "binary data", "encode(code)"),
]


@on_both_engines
@pytest.mark.parametrize(("text", "type", "value"), VALUES)
def test_a_formula_follows_the_rules_for_values(sale, engine, text, type, value):
    assert computed(text, sale, engine) == (type, value)


@on_both_engines
@pytest.mark.parametrize("text", ["9223372036854775807 + Quantity", "large * large * large", "half * 1e308"])
def test_overflow_fails_the_run(sale, engine, text):
    formula = compile_formula(text, sale, MACROS)
    assert formula.type.is_number
    with pytest.raises(UserError, match=r"too large|verflow"):
        computed(text, sale, engine)


@pytest.mark.parametrize(("text", "words", "blamed"), FAULTS)
def test_a_fault_is_explained_at_its_place(text, words, blamed):
    message, piece = fault(compile_formula, text, SALE)
    assert words in message
    assert piece == blamed


@pytest.mark.parametrize(
    "text",
    ["+".join(["zero"] * 3000), "nullif(" * 40 + "zero" + ", 0)" * 40, "1 / (" * 30 + "zero" + ")" * 30],
    ids=["sum", "calls", "divisions"],
)
def test_nesting_that_would_take_too_long_is_refused(text):
    assert "nested too deeply" in fault(compile_formula, text, SALE)[0]


def test_a_formula_that_is_just_a_field_is_its_column():
    assert compile_formula(" (QUANTITY) ", SALE, MACROS) == SALE.column("Quantity")


def test_a_field_may_have_the_name_of_a_refused_function():
    relation = Relation.scan([Field("user", INTEGER), Field("current_date", INTEGER)])
    assert compile_formula("user + current_date", relation, MACROS).operands == relation.plan.columns


def test_a_formula_is_compiled_once_for_the_same_fields_but_reads_its_own_columns():
    first, second, other = (Relation.scan([Field("x", type)]) for type in (INTEGER, INTEGER, FLOAT))
    formulas = [compile_formula("x + 1", relation, MACROS) for relation in (first, second, other)]
    assert formulas[0].tree is formulas[1].tree
    assert formulas[1].operands == second.plan.columns
    assert [formula.type for formula in formulas] == [INTEGER, INTEGER, FLOAT]
    assert all(formula.by_user for formula in formulas)
