"""Where a window function tells tied rows apart, all their fields decide which comes first."""

from sqlglot import exp

from workbench.engine.language.calls import called, is_aggregate
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.sorting import own, reads_in_order, sort_also_by

_BY_POSITION = ("row_number", "ntile", "lag", "lead", "first_value")


def order_windows(node: exp.Expr, types: Types) -> None:
    if not isinstance(node, exp.Select):
        return
    for window in own(node, exp.Window):
        if window.arg_key != "windows":
            _spell_out(window, node)
            follows_rows = not (window.args.get("order") or window.args.get("partition_by"))
            if _tells_ties_apart(window) and not (follows_rows and reads_in_order(node)):
                sort_also_by(window, [key.copy() for key in _row_identity(node, types)])


def _spell_out(window: exp.Expr, select: exp.Select) -> None:
    """A named window's order cannot be added to, so its clauses are copied in."""
    for named in reversed(select.args.get("windows") or ()):
        if named.name.lower() == window.alias.lower():
            clauses = named.copy().args
            window.set("alias", clauses.get("alias"))
            for clause in ("partition_by", "order", "spec"):
                window.set(clause, window.args.get(clause) or clauses.get(clause))


def _tells_ties_apart(window: exp.Expr) -> bool:
    if frame := window.args.get("spec"):
        return frame.text("kind").upper() == "ROWS"
    function = window.this
    return called(function.this if isinstance(function, exp.IgnoreNulls) else function) in _BY_POSITION


def _row_identity(select: exp.Select, types: Types) -> list[exp.Expr]:
    if group := select.args.get("group"):
        return _group_keys(select, group, types)
    if any(map(is_aggregate, own(select, exp.Anonymous))):
        return []
    return [
        exp.column(field.name, source.node.alias_or_name or None, quoted=True)
        for source in types.scopes.sources(select)
        if source.is_visible
        for field in source.fields or ()
    ]


def _group_keys(select: exp.Select, group: exp.Expr, types: Types) -> list[exp.Expr]:
    terms = [term.unalias() for term in select.expressions]
    if group.args.get("all"):
        keys = [t for t in terms if not t.find(exp.Window) and not any(map(is_aggregate, t.walk()))]
    else:
        keys = [_meant(key, terms, types) for key in group.expressions]
    sets = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Star, exp.Columns)
    return [key for key in keys if key.find(exp.Column) and not key.find(*sets)]


def _meant(key: exp.Expr, terms: list[exp.Expr], types: Types) -> exp.Expr:
    """The term that a position or an alias in GROUP BY stands for."""
    if key.is_int and 0 < key.to_py() <= len(terms):
        return terms[key.to_py() - 1]
    field = types.scopes.resolve(key) if isinstance(key, exp.Column) else None
    definition = field.definitions[0] if field else None
    is_alias = isinstance(definition, exp.Alias) and definition.parent is key.parent_select
    return definition.this if isinstance(definition, exp.Alias) and is_alias else key
