"""Gives every table a name of ours, so that no name in a query can mean a file or a system table."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from workbench.engine.language.refusals import did_you_mean, refusal
from workbench.engine.language.scopes import cte_of
from workbench.engine.plan import sql_table
from workbench.engine.words import gettext


def link(tree: exp.Expr, inputs: Mapping[str, Sequence[str]]) -> None:
    ctes = list(tree.find_all(exp.CTE))
    cte_names = {id(cte): f"tagloom_with_{at}" for at, cte in enumerate(ctes)}
    ids = [id.lower() for id in inputs]
    for table, cte in tables_in(tree):
        if not (cte or full_name(table).lower() in ids):
            raise refusal(_no_such_table(table, list(inputs)), table.this or table)
        if cte:
            _point(table, cte_names[id(cte)], ())
        else:
            position = ids.index(full_name(table).lower())
            _point(table, sql_table(position), list(inputs.values())[position])
    for cte in ctes:
        cte.args["alias"].set("this", exp.to_identifier(cte_names[id(cte)]))


def tables_in(tree: exp.Expr) -> list[tuple[exp.Table, exp.CTE | None]]:
    """Each with the table of a WITH clause that it stands for, if any."""
    named = (table for table in tree.find_all(exp.Table) if not _is_generator(table))
    return [(table, None if len(table.parts) > 1 else cte_of(table)) for table in named]


def full_name(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts)


def _is_generator(table: exp.Table) -> bool:
    """The guard judges which of them may be called."""
    return isinstance(table.this, exp.Anonymous) and not table.args.get("db")


def _point(table: exp.Table, target: str, fields: Sequence[str]) -> None:
    given = table.alias_column_names
    names = [exp.to_identifier(name, quoted=True) for name in (*given, *fields[len(given) :])]
    table.set(
        "alias", exp.TableAlias(this=exp.to_identifier(table.alias_or_name, quoted=True), columns=names)
    )
    table.set("this", exp.to_identifier(target))
    table.set("db", None)


def _no_such_table(table: exp.Table, inputs: Sequence[str]) -> str:
    name = full_name(table)
    listed = (
        gettext("A query reads only its inputs: {inputs}.").format(inputs=", ".join(inputs))
        if inputs
        else gettext("Connect an input first.")
    )
    return gettext("There is no input “{name}”.{hint} {listed}").format(
        name=name, hint=did_you_mean(name, inputs), listed=listed
    )
