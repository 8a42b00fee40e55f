"""Which columns of its inputs a user's query may read, judged from the names in it."""

from collections.abc import Sequence

from sqlglot import exp

from workbench.engine.plan import Sql, sql_table


def places_read(plan: Sql, input: int) -> set[int]:
    """Errs towards too many."""
    width = len(plan.inputs[input].columns)
    tables = [table for table in plan.tree.find_all(exp.Table) if table.name == sql_table(input)]
    if not tables:
        return set()
    sources, stars = _passed_on(tables)
    aliases = {source.alias_or_name.casefold() for source in sources}
    used = {
        each.name.casefold()
        for each in plan.tree.find_all(exp.Identifier)
        if not isinstance(each.parent, exp.TableAlias) and not _is_of_another(each, aliases)
    }
    others = (each for each in plan.tree.walk() if id(each) not in stars)
    if any(map(_is_read_whole, sources)) or any(_needs_no_names(each, sources) for each in others):
        return set(range(width))
    return {at for table in tables for at in range(width) if _name(table, at).casefold() in used}


def _passed_on(tables: Sequence[exp.Expr]) -> tuple[list[exp.Expr], set[int]]:
    """With the tables that have their columns, under the same names, through a `*`; and those stars' ids."""
    sources, stars = list(tables), set[int]()
    for source in sources:
        select = source.parent.parent if isinstance(source.parent, exp.From) else None
        if isinstance(select, exp.Select) and _only_passes_on(select):
            readers = _readers_of(select)
            if readers and not any(each.alias_column_names for each in readers):
                stars.add(id(select.expressions[0]))
                sources += [each for each in readers if all(each is not known for known in sources)]
    return sources, stars


def _only_passes_on(select: exp.Select) -> bool:
    """Of two columns with one name DuckDB renames the later, so the star must come first."""
    clauses = {key for key, value in select.args.items() if value}
    is_plain = clauses <= {"with_", "expressions", "from_", "where"}
    return (
        is_plain
        and isinstance(select.expressions[0], exp.Star)
        and not select.args["from_"].this.args.get("joins")
    )


def _readers_of(select: exp.Select) -> list[exp.Expr]:
    holder, root = select.parent, select.root()
    if isinstance(holder, exp.CTE) and not holder.alias_column_names:
        return [table for table in root.find_all(exp.Table) if table.name == holder.alias]
    if not isinstance(holder, exp.Subquery):
        return []
    # One with no alias has a name all the same, which stands for its row.
    names = (each.name.casefold() for each in root.find_all(exp.Identifier))
    is_plain = {key for key, value in holder.args.items() if value} <= {"this", "alias"}
    return [holder] * (is_plain and not any(name.startswith("unnamed_subquery") for name in names))


def _is_of_another(name: exp.Expr, aliases: set[str]) -> bool:
    """As `x` is in `other.x`."""
    column = name.parent
    if not isinstance(column, exp.Column) or name.arg_key != "this" or len(column.parts) != 2:
        return False
    return column.table.casefold() not in aliases


def _name(table: exp.Table, place: int) -> str:
    names = table.alias_column_names
    return names[place] if place < len(names) else f"a{place}"


def _needs_no_names(node: exp.Expr, tables: list[exp.Expr]) -> bool:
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


def _is_read_whole(table: exp.Expr) -> bool:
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
