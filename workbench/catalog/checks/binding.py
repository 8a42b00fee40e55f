"""Fits a rule to the fields that there are."""

from collections.abc import Mapping
from datetime import date

from django.utils.translation import gettext

from workbench.catalog.checks.definitions import Check, RuleDefinition
from workbench.engine.conditions import Op, Test
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.expressions import Expression, Not, Or
from workbench.engine.macros import Macros
from workbench.engine.predicates import bind, is_empty
from workbench.engine.relation import Relation
from workbench.engine.types import Type


def types_for(rule: RuleDefinition, relation: Relation, day: date) -> dict[str, str]:
    """Raises `Invalid` unless the rule can be tested on such rows."""
    types, place = {}, ("field" if rule.field else "fields",)
    for name in rule.names:
        try:
            type = relation.column(name).type
        except UserError as error:
            raise Invalid([Finding(place, str(error))]) from None
        if not rule.check.accepts(type):
            raise Invalid(
                [
                    Finding(
                        place,
                        gettext("“{label}” does not apply to {name}, a {type} field.").format(
                            label=rule.check.label, name=name, type=type
                        ),
                    )
                ]
            )
        types[name] = str(type)
    breach(rule, relation, day)
    return types


def misfit(rule: RuleDefinition, types: Mapping[str, str], relation: Relation, day: date) -> str:
    """Why a saved rule cannot be tested, if so. A number may become another kind of number."""
    for name, was in types.items():
        if name not in relation.names:
            return f"it cannot be tested, since there is no field “{name}”. Change or delete the rule."
        if _family(now := relation.column(name).type) != _family(Type.parse(was)):
            return (
                f"it cannot be tested, since “{name}” was {was} and is {now} here. "
                "Mend the field, or change or delete the rule."
            )
    try:
        breach(rule, relation, day)
    except Invalid as invalid:
        return f"it cannot be tested. {invalid.findings[0].message}"
    return ""


def _family(type: Type) -> str:
    return "number" if type.is_number else "time" if type.is_temporal else str(type)


def breach(rule: RuleDefinition, relation: Relation, day: date) -> Expression | None:
    """True for a row that breaks the rule, if one row alone can."""
    if not (field := rule.field):
        return None

    def fails(key: str, op: Op, value: object) -> Expression:
        try:
            return Not(bind(Test(field=field, op=op, value=value), relation, Macros(day)))
        except Invalid as invalid:
            raise Invalid(finding.under(key) for finding in invalid.findings) from None

    match rule.check:
        case Check.NOT_EMPTY:
            return is_empty(relation.column(field))
        case Check.ALLOWED_VALUES:
            return fails("values", Op.IN, rule.values)
        case Check.RANGE:
            ends = (("min", Op.GE, rule.min), ("max", Op.LE, rule.max))
            tests = tuple(fails(*end) for end in ends if end[2] is not None)
            return fails("max", Op.BETWEEN, [rule.min, rule.max]) if len(tests) == 2 else Or(tests)
    return None
