import re
from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from sqlglot import exp

from scheduling.standards.scans import Scan
from scheduling.standards.standard import Breach, Level, standard
from workbench.engine.types import DATE, TIMESTAMP

_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{8}")
# Dates such as 1970-01-01 and 9999-12-31 stand for “none”, and are meant to be fixed.
_RECENT_DAY = re.compile(r"20[0-8][0-9]([-/.]?)(0[1-9]|1[0-2])\1(0[1-9]|[12][0-9]|3[01])")


@standard(
    _("No bare date as the end of a timestamp's range"),
    Level.WARNING,
    why=_("In SQL a date stands for its midnight, so =, <= and BETWEEN miss the rest of that day."),
    mend=_("Compare CAST(field AS DATE) with the date."),
)
def date_on_timestamp(scan: Scan) -> Iterator[Breach]:
    ends: list[tuple[exp.Expr, exp.Expr, exp.Expr]] = [
        *((test, test.this, test.args["high"]) for test in scan.all(exp.Between)),
        *((test, test.left, test.right) for test in scan.all(exp.EQ, exp.LTE)),
        *((test, test.right, test.left) for test in scan.all(exp.EQ, exp.GTE)),
    ]
    for test, moment, end in ends:
        if _is_day(scan, end) and (origin := scan.origin(moment)) and origin[1].type == TIMESTAMP:
            yield (
                gettext("{quote} is a timestamp, and the date stands for midnight alone.").format(
                    quote=scan.quote(moment)
                ),
                scan.span(test),
            )


def _is_day(scan: Scan, node: exp.Expr) -> bool:
    if isinstance(node, exp.Cast):
        return node.to.is_type("date")
    return bool(
        _DAY.fullmatch(scan.value(node)) or ((origin := scan.origin(node)) and origin[1].type == DATE)
    )


@standard(
    _("No fixed date in a write"),
    Level.WARNING,
    why=_("A date that is left over from trying the query makes every run write the same day's rows."),
    mend=_("Write ${bizdate} for the business date, or give the date to a parameter."),
)
def fixed_date(scan: Scan) -> Iterator[Breach]:
    for test in scan.all(exp.EQ) if scan.writes else ():
        if not isinstance(
            test.find_ancestor(exp.Where, exp.Join, exp.Case, exp.Select), exp.Where | exp.Join
        ):
            continue
        for field, value in ((test.left, test.right), (test.right, test.left)):
            day = value.this if isinstance(value, exp.Cast) else value
            if isinstance(day, exp.Literal) and _RECENT_DAY.fullmatch(day.name) and _is_dated(scan, field):
                yield (
                    gettext("Every run reads {name}, whatever its business date.").format(name=day.name),
                    scan.span(value),
                )


def _is_dated(scan: Scan, node: exp.Expr) -> bool:
    origin = scan.origin(node.this if isinstance(node, exp.Cast) else node)
    return bool(origin and (origin[1].type.is_temporal or origin[1].name in origin[0].partition_by))
