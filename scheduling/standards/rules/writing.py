from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from sqlglot import exp

from scheduling.standards.scans import Scan
from scheduling.standards.standard import Breach, Level, standard
from workbench.engine.language.linking import full_name
from workbench.engine.language.scopes import cte_of


@standard(
    _("No SELECT * in a write"),
    Level.WARNING,
    why=_("What is written changes, or no longer fits, as soon as the source gains, loses or moves a field."),
    mend=_("List the fields."),
)
def select_star(scan: Scan) -> Iterator[Breach]:
    if scan.writes:
        for star in {id(star): star for star in _open_stars(scan, scan.tree, set())}.values():
            yield gettext("This * writes whichever fields the source has."), scan.span(star)


def _open_stars(scan: Scan, query: exp.Expr, seen: set[int]) -> Iterator[exp.Expr]:
    """Those that bring a dataset's fields all the way to the result. One over listed fields is harmless."""
    if id(query := query.unnest()) in seen:
        return
    seen.add(id(query))
    if isinstance(query, exp.SetOperation):
        yield from (star for side in (query.left, query.right) for star in _open_stars(scan, side, seen))
    if not isinstance(query, exp.Select):
        return
    for star in (
        term for term in query.expressions if isinstance(term, exp.Star | exp.Column) and term.is_star
    ):
        for source in scan.scopes.sources(query):
            node = source.node
            if not source.is_visible or star.text("table").lower() not in ("", node.alias_or_name.lower()):
                continue
            if isinstance(node, exp.Subquery):
                yield from _open_stars(scan, node, seen)
            elif isinstance(node, exp.Table) and not node.db and (cte := cte_of(node)):
                yield from _open_stars(scan, cte.this, seen)
            elif isinstance(node, exp.Table) and full_name(node).lower() in scan.references:
                yield star


@standard(
    _("No LIMIT without ORDER BY in a write"),
    Level.WARNING,
    why=_("It keeps rows that nobody chose, and is often left over from trying the query."),
    mend=_("Delete the LIMIT, or say with ORDER BY which rows come first."),
)
def limit_without_order(scan: Scan) -> Iterator[Breach]:
    for limit in scan.all(exp.Limit) if scan.writes else ():
        query, count = limit.parent, limit.expression
        if not isinstance(query, exp.Query) or count is None or count.name == "0" or _is_sorted(query):
            continue
        # One row of a subquery is the usual way to fetch a value that all its rows share.
        if not query.find_ancestor(exp.Exists) and (count.name != "1" or query is scan.tree):
            start, _ = scan.keyword("LIMIT", before=limit)
            yield gettext("This LIMIT has no ORDER BY."), (start, scan.span(limit)[1])


def _is_sorted(query: exp.Expr) -> bool:
    if query.args.get("order"):
        return True
    inner = query.this if isinstance(query, exp.Subquery) else (query.args.get("from_") or query).this
    return isinstance(inner, exp.Query) and not isinstance(query, exp.SetOperation) and _is_sorted(inner)
