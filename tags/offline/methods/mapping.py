"""Table Mapping: the fields of a table that has one row for each ID."""

from collections.abc import Mapping
from datetime import date

from django.utils.translation import gettext_lazy as _

from scheduling.kinds import DatedInput, Use
from tags.offline.definitions import MappingDefinition
from tags.offline.lowering import check_date, with_day
from tags.offline.methods.keyed import KeyedMethod, Lowered
from workbench.engine.errors import Invalid
from workbench.engine.expressions import And, Compare, IsNull, Not
from workbench.engine.macros import Macros
from workbench.engine.plan import Filter
from workbench.engine.plan import Project as Projection
from workbench.engine.predicates import bind, is_empty
from workbench.engine.relation import Relation
from workbench.projects.models import Project, User


class MappingMethod(KeyedMethod[MappingDefinition]):
    label = _("Table Mapping")
    keeps_unlisted = False

    def inputs(self, definition: MappingDefinition) -> list[Use]:
        return [Use(definition.source, ("source",))]

    def lower(self, definition: MappingDefinition, inputs: Mapping[str, Relation], macros: Macros) -> Lowered:
        source, dated = inputs[definition.source], definition.date
        findings = [finding.under("date") for finding in check_date(dated, source)] if dated else []
        try:
            if definition.filter:
                source = source.where(bind(definition.filter, source, macros))
        except Invalid as invalid:
            findings += [finding.under("filter") for finding in invalid.findings]
        if findings:
            raise Invalid(findings)
        passed = {name: (definition.source, name) for name in source.names}
        if dated is None:
            return Lowered(source, passed)
        (rows, day), spelled = with_day(source, dated), source.column(dated.field)
        of_the_day = Filter(rows, Compare("eq", day, macros.business_date))
        misdated = Projection(Filter(rows, And((Not(is_empty(spelled)), IsNull(day)))), ((spelled, spelled),))
        return Lowered(
            Relation(Projection(of_the_day, tuple((c, c) for c in source.plan.columns)), source.names),
            passed,
            None if spelled.type.is_temporal else Relation(misdated, (dated.field,)),
            source.where(is_empty(spelled)),
        )

    def dated_inputs(self, definition: MappingDefinition, day: date) -> list[DatedInput]:
        dated = definition.date
        return [DatedInput(definition.source, dated.field, dated.format, ((day, day),))] if dated else []

    def expandable(self, definition: MappingDefinition) -> object:
        return definition.dump().get("filter")

    def suggest_date(self, definition: MappingDefinition, project: Project, user: User) -> date:
        from tags.offline.previews import day_with_data  # It imports the data stack.

        return day_with_data(user, project, definition.source, definition.date)
