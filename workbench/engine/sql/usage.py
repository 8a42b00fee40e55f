"""Which columns of its inputs a user's query may read, judged from the names in it."""

from sqlglot import exp

from workbench.engine.plan import Sql, sql_table


def places_read(plan: Sql, input: int) -> set[int]:
    """Errs towards too many."""
    width = len(plan.inputs[input].columns)
    tables = [table for table in plan.tree.find_all(exp.Table) if table.name == sql_table(input)]
    if not tables:
        return set()
    aliases = {table.alias_or_name.casefold() for table in tables}
    used = {
        each.name.casefold()
        for each in plan.tree.find_all(exp.Identifier)
        if not isinstance(each.parent, exp.TableAlias) and not _is_of_another(each, aliases)
    }
    if any(map(_is_read_whole, tables)) or any(_needs_no_names(each, tables) for each in plan.tree.walk()):
        return set(range(width))
    return {at for table in tables for at in range(width) if _name(table, at).casefold() in used}


def _is_of_another(name: exp.Expr, aliases: set[str]) -> bool:
    """As `x` is in `other.x`."""
    column = name.parent
    if not isinstance(column, exp.Column) or name.arg_key != "this" or len(column.parts) != 2:
        return False
    return column.table.casefold() not in aliases


def _name(table: exp.Table, place: int) -> str:
    names = table.alias_column_names
    return names[place] if place < len(names) else f"a{place}"


def _needs_no_names(node: exp.Expr, tables: list[exp.Table]) -> bool:
    if isinstance(node, exp.Star):
        holder = node.parent
        if isinstance(holder, exp.Select):
            return any(table.parent_select is holder for table in tables)
        if isinstance(holder, exp.Column):
            return not _is_of_another(node, {table.alias_or_name.casefold() for table in tables})
        is_count = isinstance(holder, exp.Anonymous) and holder.name.casefold() == "count"
        return not (is_count or isinstance(holder, exp.Count))
    if isinstance(node, exp.Join):
        return node.method == "NATURAL"
    return isinstance(node, exp.Columns | exp.PositionalColumn | exp.Pivot)


def _is_read_whole(table: exp.Table) -> bool:
    """As it is in brackets, or where its name stands for a row."""
    select = table.parent and table.parent.parent
    if not isinstance(table.parent, exp.From | exp.Join) or not isinstance(select, exp.Select):
        return True
    name = table.alias_or_name.casefold()
    return any(
        each.name.casefold() == name
        and each.arg_key != "table"
        and not isinstance(each.parent, exp.Table | exp.TableAlias)
        for each in select.find_all(exp.Identifier)
    )
