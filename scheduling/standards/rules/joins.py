from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from sqlglot import exp

from scheduling.standards.predicates import conjuncts, refuses_null
from scheduling.standards.scans import Scan
from scheduling.standards.standard import Breach, Level, standard
from workbench.engine.language.calls import is_aggregate
from workbench.engine.language.scopes import Source, cte_of


@standard(
    _("Every join has a condition"),
    Level.WARNING,
    why=_("Without one, each row is paired with every row of the other table, and sums are multiplied."),
    mend=_("Join it ON a field of each side, or write CROSS JOIN if every pair is meant."),
)
def join_without_condition(scan: Scan) -> Iterator[Breach]:
    for select in scan.all(exp.Select):
        sources = scan.scopes.sources(select) if select.args.get("joins") else []
        many = [source for source in sources if _may_multiply(source)]
        clauses = [select.args.get("where"), *(each.join.args.get("on") for each in sources if each.join)]
        tests = [list(test.find_all(exp.Column)) for clause in clauses for test in conjuncts(clause)]
        for source in many[1:]:
            others = [other for other in sources if other is not source]
            if _needs_condition(source.join) and not any(_links(scan, t, source, others) for t in tests):
                name = source.node.alias_or_name
                yield (
                    gettext("Nothing ties “{name}” to the other tables.").format(name=name)
                    if name
                    else gettext("Nothing ties this to the other tables."),
                    _at(scan, source),
                )


def _needs_condition(join: exp.Join | None) -> bool:
    """CROSS JOIN and ON TRUE say that every pair is meant."""
    if join is None or join.kind == "CROSS" or join.method or join.args.get("using"):
        return False
    return not (on := join.args.get("on")) or bool(on.find(exp.Column))


def _links(scan: Scan, columns: list[exp.Column], source: Source, others: list[Source]) -> bool:
    own = [column for column in columns if scan.is_from(column, source) is not False]
    foreign = [c for c in columns if any(scan.is_from(c, other) is not False for other in others)]
    return any(mine is not theirs for mine in own for theirs in foreign)


def _may_multiply(source: Source) -> bool:
    """Not one row of totals, nor what is worked out from the row beside it, nor a list of values."""
    node = source.node
    if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
        if node.db or not (cte := cte_of(node)):
            return True
        node = cte.this
    query = node.unnest()
    if not isinstance(query, exp.Select):
        return isinstance(query, exp.SetOperation)
    limit, tables = query.args.get("limit"), {each.alias_or_name.lower() for each in _named_in(query)}
    if not query.args.get("from_") or (limit and limit.expression and limit.expression.name == "1"):
        return False
    if any(column.table.lower() not in {"", *tables} for column in query.find_all(exp.Column)):
        return False
    calls = (
        part for term in query.expressions for part in term.walk(prune=lambda n: isinstance(n, exp.Query))
    )
    return bool(query.args.get("group")) or not any(map(is_aggregate, calls))


def _named_in(query: exp.Expr) -> Iterator[exp.Expr]:
    return query.find_all(exp.Table, exp.Subquery, exp.Unnest, exp.Values, exp.Lateral)


def _at(scan: Scan, source: Source) -> tuple[int, int]:
    alias = source.node.args.get("alias")
    return scan.span(alias if alias and not isinstance(source.node, exp.Table) else source.node)


@standard(
    _("No WHERE that undoes a LEFT JOIN"),
    Level.WARNING,
    why=_(
        "Rows with no match have NULL in the joined table's fields, so a test on one drops them after all."
    ),
    mend=_("Move the test into the join's ON, or write an inner JOIN if those rows are not wanted."),
)
def outer_join_undone(scan: Scan) -> Iterator[Breach]:
    for select in scan.all(exp.Select):
        for source in scan.scopes.sources(select) if select.args.get("joins") else []:
            if source.join and source.join.side == "LEFT" and source.is_visible:
                yield from _undoing(scan, select, source, source.join)


def _undoing(scan: Scan, select: exp.Select, source: Source, join: exp.Join) -> Iterator[Breach]:
    shared = {key.name.lower() for key in join.args.get("using") or ()}

    def is_joined(column: exp.Column) -> bool | None:
        is_shared = not column.table and (column.name.lower() in shared or join.method == "NATURAL")
        return not is_shared and scan.is_from(column, source)

    for test in conjuncts(select.args.get("where")):
        if refuses_null(test, is_joined):
            name = source.node.alias_or_name
            yield (
                gettext("{quote} drops the rows that have no match in “{name}”.").format(
                    quote=scan.quote(test), name=name
                ),
                scan.span(test),
            )
            return
