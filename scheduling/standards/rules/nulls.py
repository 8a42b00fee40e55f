from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from sqlglot import exp

from scheduling.standards.predicates import COMPARISONS, conjuncts, refuses_null
from scheduling.standards.scans import Scan
from scheduling.standards.standard import Breach, Level, standard
from workbench.engine.language.calls import called
from workbench.engine.language.scopes import cte_of


@standard(
    _("No comparison with NULL"),
    Level.WARNING,
    why=_("Nothing equals NULL or differs from it, so = NULL and <> NULL are never true."),
    mend=_("Write IS NULL or IS NOT NULL."),
)
def null_comparison(scan: Scan) -> Iterator[Breach]:
    for test in scan.all(*COMPARISONS):
        if any(isinstance(side.unnest(), exp.Null) for side in test.iter_expressions()):
            yield gettext("{quote} is never true.").format(quote=scan.quote(test)), scan.span(test)
    for null in scan.all(exp.Null):
        match null.parent:
            case exp.In() if null.arg_key == "expressions":
                yield gettext("NULL in a list matches nothing, and lets no row pass NOT IN."), scan.span(null)
            case exp.If(parent=exp.Case() as case) if case.this and null.arg_key == "this":
                yield gettext("WHEN NULL never matches."), scan.span(null)


@standard(
    _("No NOT IN over a subquery that may give NULL"),
    Level.WARNING,
    why=_("If the subquery gives a single NULL, no row at all passes NOT IN."),
    mend=_("Use NOT EXISTS, or add IS NOT NULL to the subquery."),
)
def not_in_nullable(scan: Scan) -> Iterator[Breach]:
    for test in scan.all(exp.In):
        outer = test.parent
        while isinstance(outer, exp.Paren):
            outer = outer.parent
        if isinstance(outer, exp.Not) and (query := test.args.get("query")) and _may_be_null(scan, query, 0):
            spelled = outer if outer is test.parent else test
            yield gettext("No row passes this NOT IN if its subquery gives a NULL."), scan.span(spelled)


def _may_be_null(scan: Scan, query: exp.Expr, position: int) -> bool:
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        sides = [query.left, query.right] if isinstance(query, exp.Union) else [query.left]
        return any(_may_be_null(scan, side, position) for side in sides)
    if not isinstance(query, exp.Select) or position >= len(query.expressions):
        return False
    term = query.expressions[position].unalias()
    while isinstance(term, exp.Paren | exp.Cast) and not isinstance(term, exp.TryCast):
        term = term.this
    if isinstance(term, exp.Literal) or called(term) in ("coalesce", "ifnull", "count", "unnest"):
        return False
    joins = query.args.get("joins") or []
    clauses = [query.args.get("where"), *(join.args.get("on") for join in joins if not join.side)]
    tests = [test for clause in clauses for test in conjuncts(clause)]
    columns = {column.name.lower(): column.table.lower() for column in term.find_all(exp.Column)}

    def is_meant(column: exp.Column) -> bool:
        table = columns.get(column.name.lower())
        return table is not None and (not table or column.table.lower() in ("", table))

    if any(refuses_null(test, is_meant) for test in tests):
        return False
    return any(join.side for join in joins) or _source_may_be_null(scan, query, term)


def _source_may_be_null(scan: Scan, query: exp.Select, term: exp.Expr) -> bool:
    """Keys never are, nor the IDs of results that are kept by date."""
    if origin := scan.origin(term):
        dataset, field = origin
        if field.name in dataset.primary_key or (dataset.per_date and field == dataset.fields[0]):
            return False
    for source in scan.scopes.sources(query):
        if isinstance(term, exp.Column) and scan.is_from(term, source) is not False:
            node = source.node
            cte = cte_of(node) if isinstance(node, exp.Table) and not node.db else None
            inner = cte.this if cte else node.unnest() if isinstance(node, exp.Subquery) else None
            if isinstance(inner, exp.Values) or isinstance(node, exp.Values):
                return bool((inner or node).find(exp.Null))
            if isinstance(inner, exp.Query) and not any(each is query for each in inner.find_all(exp.Select)):
                names = [name.lower() for name in inner.named_selects]
                if term.name.lower() in names:
                    return _may_be_null(scan, inner, names.index(term.name.lower()))
    return True
