"""Small tables, and ways to run formulas and queries over them."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.engine.support import stored
from workbench.engine.errors import Invalid
from workbench.engine.execution import rows
from workbench.engine.expressions import Column
from workbench.engine.language.formulas import compile_formula
from workbench.engine.macros import Macros
from workbench.engine.plan import Project
from workbench.engine.relation import Relation
from workbench.engine.types import DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Field, decimal

BUSINESS_DATE = date(2024, 3, 10)
MACROS = Macros(BUSINESS_DATE)
CHECKING = Macros(BUSINESS_DATE, parameters=None)

_SALE = {
    "Quantity": (INTEGER, 6),
    "zero": (INTEGER, 0),
    "UnitPrice": (decimal(18, 3), Decimal("2.550")),
    "large": (decimal(18, 3), Decimal("999999999999999.999")),
    "half": (FLOAT, 2.5),
    "Full Name": (TEXT, "Ada"),
    "code": (TEXT, "7"),
    "数量": (INTEGER, 3),
    "day": (DATE, BUSINESS_DATE),
    "sold": (TIMESTAMP, datetime(2024, 3, 10, 14, 30)),
}
SALE = Relation.scan([Field(name, type) for name, (type, _) in _SALE.items()])


def one_sale(folder):
    types = {name: type for name, (type, _) in _SALE.items()}
    return stored(folder, types, [tuple(value for _, value in _SALE.values())])


def shop(folder):
    orders = {"id": INTEGER, "customer": INTEGER, "amount": decimal(18, 2), "day": DATE}
    return {
        "orders": stored(
            folder,
            orders,
            [
                (3, 2, Decimal("5.00"), date(2024, 3, 9)),
                (4, None, None, date(2024, 3, 10)),
                (2, 1, Decimal("5.00"), date(2024, 3, 10)),
                (1, 1, Decimal("1.25"), date(2024, 3, 8)),
            ],
        ),
        "people": stored(folder, {"customer": INTEGER, "Name": TEXT}, [(2, "Bo"), (1, "Ada")]),
    }


def computed(text, relation, engine, macros=MACROS):
    """The formula's type, and its value in the first row."""
    expression = compile_formula(text, relation, macros)
    plan = Project(relation.plan, ((Column.new(expression.type), expression),))
    return str(expression.type), rows(plan, engine)[0][0]


def fault(compile, text, source, macros=MACROS):
    """What is wrong with the text, and the piece of it that is blamed."""
    with pytest.raises(Invalid) as caught:
        compile(text, source, macros)
    [finding] = caught.value.findings
    return finding.message, finding.span and text[slice(*finding.span)]
