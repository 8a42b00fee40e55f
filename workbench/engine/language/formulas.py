"""A formula: one value for each row, computed from that row's fields."""

from dataclasses import dataclass

from sqlglot import exp

from workbench.engine.expressions import Expression, Formula
from workbench.engine.language.binding import Unbound
from workbench.engine.language.calls import called
from workbench.engine.language.catalogue import catalogue
from workbench.engine.language.explaining import explain, unknown_field
from workbench.engine.language.guard import guard
from workbench.engine.language.inference import Types
from workbench.engine.language.inlining import inline
from workbench.engine.language.memory import remembered
from workbench.engine.language.parsing import parse_formula
from workbench.engine.language.passes import rewrite
from workbench.engine.language.refusals import refusal
from workbench.engine.language.results import result_type
from workbench.engine.language.scopes import Scopes
from workbench.engine.language.substitution import substitute
from workbench.engine.language.vetting import vet
from workbench.engine.macros import Macros
from workbench.engine.plan import sql_table
from workbench.engine.relation import Relation
from workbench.engine.types import Field, Type
from workbench.engine.words import gettext


@dataclass(frozen=True)
class _Compiled:
    tree: exp.Expr
    reads: tuple[str, ...]
    type: Type


def compile_formula(text: str, relation: Relation, macros: Macros) -> Expression:
    """Raises `Invalid`, with the place in `text` that is at fault."""
    compiled = remembered(_compile, text, relation.fields, macros)
    operands = tuple(map(relation.column, compiled.reads))
    if isinstance(compiled.tree, exp.Column):
        return operands[0]
    vet(formula := Formula(compiled.tree, operands, compiled.type, by_user=True))
    return formula


def _compile(text: str, fields: tuple[Field, ...], macros: Macros) -> _Compiled:
    # As the one term of a SELECT, a formula takes the same steps as a query.
    select = exp.Select(expressions=[parse_formula(text)], from_=exp.From(this=exp.table_(sql_table(0))))
    types = Types({sql_table(0): fields})
    substitute(select, macros)
    inline(select, macros.functions)
    _check_row_wise(select.expressions[0])
    guard(select, types.scopes)
    _check_fields(select, types.scopes)
    rewrite(select, types)
    term = select.expressions[0].unnest()
    try:
        duck_type = types.bind(term)
    except Unbound as error:
        raise explain(error, term, types) from None
    type = result_type(duck_type, gettext("The result"), term)
    reads = _number_operands(select, types.scopes)
    return _Compiled(term.pop(), reads, type)


def _check_row_wise(formula: exp.Expr) -> None:
    for node in formula.walk():
        name = called(node)
        if isinstance(node, exp.Window) or name in catalogue().windows:
            raise refusal(
                gettext("A formula works on one row, and cannot look at others. Use the Window operator."),
                node,
            )
        if name in catalogue().aggregates:
            raise refusal(
                gettext(
                    "A formula works on one row, and “{name}” combines many. Use the Group operator."
                ).format(name=name),
                node,
            )
        if isinstance(node, exp.Query | exp.Table | exp.Values | exp.Unnest) or name == "unnest":
            raise refusal(
                gettext("A formula works on one row, and cannot read or make others. Use the SQL operator."),
                node,
            )
        if isinstance(node, exp.Star | exp.Columns | exp.PositionalColumn):
            raise refusal(gettext("Name each field that the formula uses."), node)


def _check_fields(select: exp.Select, scopes: Scopes) -> None:
    for column in select.find_all(exp.Column, bfs=False):
        if column.table or not scopes.resolve(column):
            raise unknown_field(column, scopes)


def _number_operands(select: exp.Select, scopes: Scopes) -> tuple[str, ...]:
    """Calls the fields a0, a1 and so on, and gives their names in that order."""
    positions: dict[str, int] = {}
    for column in select.find_all(exp.Column, bfs=False):
        field = scopes.resolve(column)
        assert field
        column.set("this", exp.to_identifier(f"a{positions.setdefault(field.name, len(positions))}"))
    return tuple(positions)
