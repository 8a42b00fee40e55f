"""Gives every table a name of ours, so that no name in a query can mean a file or a system table."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from workbench.engine.language.refusals import did_you_mean, refusal
from workbench.engine.language.scopes import cte_of
from workbench.engine.plan import sql_table


def link(tree: exp.Expr, inputs: Mapping[str, Sequence[str]]) -> None:
    ctes = list(tree.find_all(exp.CTE))
    cte_names = {id(cte): f"tagloom_with_{at}" for at, cte in enumerate(ctes)}
    tables = [(table, cte_of(table)) for table in tree.find_all(exp.Table) if not _is_generator(table)]
    ids = [id.lower() for id in inputs]
    for table, cte in tables:
        if len(table.parts) > 1 or not (cte or table.name.lower() in ids):
            raise refusal(_no_such_table(table, list(inputs)), table.this or table)
        if cte:
            _point(table, cte_names[id(cte)], ())
        else:
            position = ids.index(table.name.lower())
            _point(table, sql_table(position), list(inputs.values())[position])
    for cte in ctes:
        cte.args["alias"].set("this", exp.to_identifier(cte_names[id(cte)]))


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


def _no_such_table(table: exp.Table, inputs: Sequence[str]) -> str:
    name = ".".join(part.name for part in table.parts)
    listed = f"A query reads only its inputs: {', '.join(inputs)}." if inputs else "Connect an input first."
    return f"There is no input “{name}”.{did_you_mean(name, inputs)} {listed}"
