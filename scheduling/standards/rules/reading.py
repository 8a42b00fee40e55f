from collections.abc import Iterator

from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _
from sqlglot import exp

from scheduling.standards.scans import Scan
from scheduling.standards.standard import Breach, Level, standard
from workbench.engine.language.calls import called
from workbench.engine.language.linking import full_name

_NEED_ORDER = ("lag", "lead", "first_value", "last_value", "nth_value", "rank", "dense_rank", "ntile")


@standard(
    _("A partitioned table is filtered by a partition field"),
    Level.WARNING,
    why=_("Otherwise all its partitions are read: later days too, and each day's copy of a snapshot."),
    mend=_("Test a partition field in WHERE, as in ds = ${bizdate}, or <= for all history."),
)
def no_partition_filter(scan: Scan) -> Iterator[Breach]:
    partitioned = [(table, dataset) for table, dataset in scan.stored() if dataset.partition_by]
    if not partitioned:
        return
    clauses = [*scan.all(exp.Where, exp.Having, exp.Qualify), *(j.args.get("on") for j in scan.all(exp.Join))]
    tested = [column for clause in filter(None, clauses) for column in clause.find_all(exp.Column)]
    keys = {key.name.lower() for join in scan.all(exp.Join) for key in join.args.get("using") or ()}
    for table, dataset in partitioned:
        names = {name.lower() for name in dataset.partition_by}
        if not (keys & names or any(_tests(scan, column, str(dataset), names) for column in tested)):
            fields = pgettext("between conditions", " or ").join(f"“{name}”" for name in dataset.partition_by)
            yield (
                gettext("All of {dataset} is read, since nothing tests {fields}.").format(
                    dataset=dataset, fields=fields
                ),
                scan.span(table),
            )


def _tests(scan: Scan, column: exp.Column, dataset: str, names: set[str]) -> bool:
    """A field that has come through a union or an expression is judged by its name."""
    if origin := scan.origin(column):
        return str(origin[0]) == dataset and origin[1].name.lower() in names
    return column.name.lower() in names


@standard(
    _("No development project by name"),
    Level.WARNING,
    why=_("Once published, the job would go on reading development data in production."),
    mend=_("Write ${catalog} or no project for this one's tables, and the production code for another's."),
)
def development_catalog(scan: Scan) -> Iterator[Breach]:
    for table, dataset in scan.stored():
        if dataset.project.is_development and table.db.lower() == dataset.project.code:
            yield (
                gettext("{full_name} is a table of a development environment.").format(
                    full_name=full_name(table)
                ),
                scan.span(table),
            )


@standard(
    _("Every table of a WITH clause is used"),
    Level.WARNING,
    why=_("One that nothing reads often means that a later step reads the wrong table."),
    mend=_("Read it where it was meant to be read, or delete it."),
)
def unused_cte(scan: Scan) -> Iterator[Breach]:
    used = {id(cte) for _, cte in scan.tables}
    for cte in scan.all(exp.CTE):
        if id(cte) not in used:
            yield (
                gettext("Nothing reads “{alias}”.").format(alias=cte.alias),
                scan.span(cte.args["alias"].this),
            )


@standard(
    _("A window that needs an order has one"),
    Level.WARNING,
    why=_("Without ORDER BY, lag, lead, first_value and rank go by no order that you chose."),
    mend=_("Add ORDER BY inside OVER (…)."),
)
def unordered_window(scan: Scan) -> Iterator[Breach]:
    for window in scan.all(exp.Window):
        call = (
            window.this.this if isinstance(window.this, exp.IgnoreNulls | exp.RespectNulls) else window.this
        )
        is_ordered = window.args.get("order") or window.args.get("alias") or call.find(exp.Order)
        if called(call) in _NEED_ORDER and not is_ordered:
            yield (
                gettext("The window of {called} has no order.").format(called=called(call)),
                scan.span(window),
            )
