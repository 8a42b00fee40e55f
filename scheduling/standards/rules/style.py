"""Matters of taste, which are off until a project wants them."""

from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from sqlglot import exp

from scheduling.standards.scans import Scan
from scheduling.standards.standard import Breach, Level, standard


@standard(
    _("UNION says ALL or DISTINCT"),
    Level.OFF,
    why=_("A bare UNION drops repeated rows, which is slower and may lose real ones."),
    mend=_("Write UNION ALL, or UNION DISTINCT if repeats are to go."),
)
def union_without_all(scan: Scan) -> Iterator[Breach]:
    for union in scan.all(exp.Union):
        start, end = scan.keyword("UNION", before=union.right)
        if union.args.get("distinct") and not scan.text[end:].lstrip().upper().startswith("DISTINCT"):
            yield gettext("This UNION drops repeated rows."), (start, end)


@standard(
    _("No NATURAL JOIN"),
    Level.OFF,
    why=_("It joins on all fields that are named alike, so a new field changes the result."),
    mend=_("Name the keys with ON or USING."),
)
def natural_join(scan: Scan) -> Iterator[Breach]:
    for join in scan.all(exp.Join):
        if join.method == "NATURAL":
            yield gettext("This join does not name its keys."), scan.keyword("NATURAL", before=join)


@standard(
    _("GROUP BY and ORDER BY name their fields"),
    Level.OFF,
    why=_("A number means another field once the SELECT list is changed."),
    mend=_("Write the field's name."),
)
def field_by_position(scan: Scan) -> Iterator[Breach]:
    for clause in scan.all(exp.Group, exp.Order):
        terms = (term.this if isinstance(term, exp.Ordered) else term for term in clause.expressions)
        if isinstance(clause.parent, exp.Query) and (number := next((t for t in terms if t.is_int), None)):
            yield (
                gettext("{name} stands for a field by its position.").format(name=number.name),
                scan.span(number),
            )
