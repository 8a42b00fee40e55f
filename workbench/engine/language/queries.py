"""A query: one SELECT over named inputs."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from workbench.engine.expressions import Column
from workbench.engine.language.binding import Unbound
from workbench.engine.language.explaining import explain
from workbench.engine.language.guard import guard
from workbench.engine.language.inference import Types
from workbench.engine.language.inlining import inline
from workbench.engine.language.linking import link
from workbench.engine.language.memory import remembered
from workbench.engine.language.naming import name_terms
from workbench.engine.language.parsing import shared_tree
from workbench.engine.language.passes import rewrite
from workbench.engine.language.passes.sorting import IN_ORDER, is_ordered
from workbench.engine.language.refusals import refusal
from workbench.engine.language.results import result_type
from workbench.engine.language.scopes import InputField, Scopes
from workbench.engine.language.substitution import substitute
from workbench.engine.language.vetting import vet
from workbench.engine.macros import Macros
from workbench.engine.plan import Sql, sql_table
from workbench.engine.relation import Relation
from workbench.engine.types import Field
from workbench.engine.words import gettext

_Schemas = tuple[tuple[str, tuple[Field, ...]], ...]


@dataclass(frozen=True)
class CompiledQuery:
    relation: Relation
    ordered: bool
    passed: dict[str, InputField]
    """For each field that passes through unchanged, its input's id and its name there."""


@dataclass(frozen=True)
class _Compiled:
    tree: exp.Expr
    fields: tuple[Field, ...]
    ordered: bool
    passed: dict[str, InputField]


def compile_query(
    text: str,
    inputs: Mapping[str, Relation],
    macros: Macros,
    in_order: Container[str] = (),
    named: bool = True,
) -> CompiledQuery:
    """Raises `Invalid`, with the place in `text` that is at fault.

    `in_order` names the inputs whose rows have an order, which row-wise queries keep.
    Unless the result is `named`, its fields go by position, so that two may share a name.
    """
    schemas = tuple((id, relation.fields) for id, relation in inputs.items())
    sorted_tables = frozenset(sql_table(at) for at, id in enumerate(inputs) if id in in_order)
    compiled = remembered(_compile, text, (schemas, sorted_tables, named), macros)
    columns = tuple(Column.new(field.type) for field in compiled.fields)
    plan = Sql(tuple(relation.plan for relation in inputs.values()), compiled.tree, columns)
    vet(plan)
    names = tuple(field.name for field in compiled.fields)
    return CompiledQuery(Relation(plan, names), compiled.ordered, dict(compiled.passed))


def _compile(text: str, given: tuple[_Schemas, frozenset[str], bool], macros: Macros) -> _Compiled:
    schemas, sorted_tables, named = given
    query = _as_select(shared_tree(text).copy())
    inputs = {id: [field.name for field in fields] for id, fields in schemas}
    types = Types({sql_table(at): fields for at, (_, fields) in enumerate(schemas)})
    substitute(query, macros)
    link(query, inputs)
    for table in query.find_all(exp.Table):
        table.meta[IN_ORDER] = table.name in sorted_tables
    for clause in query.find_all(exp.Limit, exp.Offset):
        # DuckDB would work a function out while the query is only being checked, with no limit on its time.
        if call := clause.expression and clause.expression.find(exp.Anonymous):
            raise refusal(gettext("LIMIT and OFFSET take a number, and no function."), call)
    name_terms(query)
    inline(query, macros.functions)
    # The guard asks DuckDB nothing, so that DuckDB sees nothing unguarded.
    guard(query, Scopes({sql_table(at): names for at, names in enumerate(inputs.values())}))
    rewrite(query, types)
    try:
        columns = types.describe(query)
    except Unbound as error:
        raise explain(error, query, types) from None
    if named:
        _check_distinct([name for name, _ in columns], query)
    fields = tuple(
        Field(name, result_type(type, f"“{name}”", _term_named(name, query))) for name, type in columns
    )
    return _Compiled(query, fields, is_ordered(query), _passed(query, fields, schemas, types))


def _as_select(tree: exp.Expr) -> exp.Query:
    if isinstance(tree, exp.Select | exp.SetOperation):
        return tree
    modifiers = {
        key: tree.args.pop(key) for key in ("with_", "order", "limit", "offset") if tree.args.get(key)
    }
    if isinstance(tree, exp.Subquery) and not modifiers:
        return _as_select(tree.this.pop())
    source = exp.Subquery(this=tree) if isinstance(tree, exp.Pivot) else tree
    return exp.Select(expressions=[exp.Star()], from_=exp.From(this=source), **modifiers)


def _term_named(name: str, query: exp.Query) -> exp.Expr | None:
    return next((term for term in reversed(query.selects) if term.alias_or_name == name), None)


def _check_distinct(names: Sequence[str], query: exp.Query) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise refusal(
                gettext(
                    "The result has two fields named “{name}”. Rename one with AS, or EXCLUDE it."
                ).format(name=name),
                _term_named(name, query) or query.selects[-1],
            )
        seen.add(name.casefold())


def _passed(
    query: exp.Query, fields: Sequence[Field], schemas: _Schemas, types: Types
) -> dict[str, InputField]:
    ids = {sql_table(at): id for at, (id, _) in enumerate(schemas)}
    origins = {output.name.casefold(): output.passes for output in types.scopes.fields(query) or ()}
    return {f.name: (ids[origin[0]], origin[1]) for f in fields if (origin := origins.get(f.name.casefold()))}
