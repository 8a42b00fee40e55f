from collections.abc import Sequence

from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import FieldChoices, Lines, Text
from etl.operators.findings import each, refusal
from etl.operators.measures import MEASURE_CONTROLS, Measured, key_slots, sorted_groups
from etl.operators.parsing import NewName
from etl.operators.slots import Slot, build, extend
from etl.operators.wording import listed
from workbench.engine.definitions import Definition


class Metric(Measured):
    name: NewName


class GroupSettings(Definition):
    by: list[str] = []
    metrics: list[Metric] = []


class GroupRows(Operator[GroupSettings]):
    name = "group"
    label = pgettext_lazy("operator", "Group")
    group = "Summarise"
    icon = "sum"
    help = _("Gives one row for each group, with its counts, sums and other metrics.")
    settings = GroupSettings
    controls = (
        FieldChoices("by", _("Group by"), help=_("Left empty, all rows are one group.")),
        Lines(
            "metrics",
            _("Metrics"),
            (*MEASURE_CONTROLS, Text("name", _("Name"), names_field=True)),
            _("metric"),
            optional=True,
        ),
    )

    def lower(self, settings: GroupSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        if not settings.by and not settings.metrics:
            raise refusal(gettext("Choose fields to group by, or add a metric."), "by")
        keys, slots = key_slots(table, settings.by)
        operands = each("metrics", settings.metrics, lambda metric: metric.operand(table))
        plan, columns = extend(table.relation.plan, filter(None, operands))
        remaining, measures = iter(columns), []
        for index, metric in enumerate(settings.metrics):
            measures.append(measure := metric.measure(next(remaining) if metric.field else None))
            slots.append(Slot(metric.name, measure.output, metric.note(table), ("metrics", index, "name")))
        return build(sorted_groups(plan, keys, measures), slots, ordered=True)

    def summary(self, settings: GroupSettings) -> str:
        metrics = listed(metric.name for metric in settings.metrics) or gettext("One row")
        return (
            gettext("{metrics} by {by}").format(metrics=metrics, by=listed(settings.by))
            if settings.by
            else metrics
        )
