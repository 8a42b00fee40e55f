"""Turns an audience's definition into a truth for each of its parts, and those into its members."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext

from scheduling.kinds import Use
from tags.audiences import splits
from tags.audiences.definition import HELD_OUT, AudienceDefinition, IdSet, groups_code
from tags.audiences.references import entity_type_of, id_sets, suppression_tags
from tags.entities import populations
from tags.entities.definition import governing
from tags.entities.frames import AFFIRMED, Frame, distinct_ids, id_column
from tags.entities.inputs import Inputs
from tags.entities.references import nodes_in, tags_in
from tags.entities.truth import FALSE, combined, holds
from tags.entities.wholeness import require_whole
from workbench.catalog.reading import NoRows
from workbench.engine.conditions import Test
from workbench.engine.errors import Invalid, Place, placed
from workbench.engine.expressions import And, Column, Compare, Expression, Not, Or
from workbench.engine.plan import Filter, Plan, Project
from workbench.engine.relation import Relation
from workbench.engine.values import Value

WHEN, SUPPRESS = ("when",), ("suppress",)


@dataclass(frozen=True)
class Selection:
    """`plan` has a row for each ID in range, of which `truths` can be asked."""

    definition: AudienceDefinition
    plan: Plan
    id: Column
    truths: Mapping[Place, Expression]
    """Of each test, each included or excluded set, and the suppression rule."""
    needed_whole: Sequence[Use]
    """The inputs in which an ID that a grant hides could become a member through that."""
    frame: Frame

    def is_member(self, truths: Mapping[Place, Expression]) -> Expression:
        def sets(key: str) -> Iterator[Expression]:
            return (truth for place, truth in truths.items() if place[0] == key)

        when = self.definition.when
        wanted = Or((combined(when, WHEN, truths) if when else FALSE, *sets("include")))
        return And((wanted, *map(Not, (*sets("exclude"), truths.get(SUPPRESS, FALSE)))))

    def everyone(self) -> Relation:
        """`id`, held-out members too."""
        return Relation(
            Project(Filter(self.plan, self.is_member(self.truths)), ((self.id, self.id),)), ("id",)
        )

    def groups(self) -> Relation:
        """`id, group`, held-out members too."""
        group = splits.group_of(self.definition, self.id)
        outputs = ((self.id, self.id), (Column.new(group.type), group))
        return Relation(Project(self.everyone().plan, outputs), ("id", "group"))

    def members(self) -> Relation:
        """`id`: those who are exported and served."""
        if not (self.definition.split and self.definition.split.holdout):
            return self.everyone()
        groups = self.groups()
        return groups.where(Compare("ne", groups.column("group"), HELD_OUT)).select({"id": "id"})


def select(definition: AudienceDefinition, inputs: Inputs) -> Selection:
    """Raises `UserError` if it does not fit its inputs."""
    entity = governing(definition)
    frame = Frame(inputs, populations.population_plan(entity.population, inputs))
    truths = frame.tests(nodes_in(definition.when, WHEN))
    if (
        definition.when
        and not entity.population
        and holds(combined(definition.when, WHEN, truths), frame.zeros)
    ):
        type_code = entity_type_of(definition, inputs.project)
        raise Invalid([populations.required(inputs.project, type_code, tags_in(definition.when), WHEN)])
    for place, each in id_sets(definition):
        is_included = place[0] == "include"
        rows = _rows(each, inputs, with_held_out=not is_included)
        with placed(*place):
            ids = distinct_ids(rows.plan, id_column(rows, each.field)) if each.field else rows.plan
            truths[place] = frame.among(each.reference, ids, ranges=is_included)
    if entity.suppress:
        tests = frame.tests(nodes_in(entity.suppress, SUPPRESS), ranges=False)
        truths[SUPPRESS] = combined(entity.suppress, SUPPRESS, tests)
    whole = list(_needed_whole(definition, inputs, truths, frame.zeros))
    require_whole(whole, inputs)
    return Selection(definition, *frame.build(), truths, whole, frame)


def _needed_whole(
    definition: AudienceDefinition,
    inputs: Inputs,
    truths: Mapping[Place, Expression],
    zeros: Mapping[Column, Value],
) -> Iterator[Use]:
    for place, test in nodes_in(definition.when, WHEN):
        if isinstance(test, Test):
            says_none_is = test.op in AFFIRMED and inputs.has_several(test.field)
            if says_none_is or holds(truths[place], zeros):
                yield Use(test.field, place)
    for place, each in id_sets(definition):
        if place[0] == "exclude":
            yield from (Use(name, place) for name in (each.reference, groups_code(each.reference)))
    yield from suppression_tags(definition)


def _rows(id_set: IdSet, inputs: Inputs, with_held_out: bool) -> Relation:
    """A hold-out is neither included nor left behind by an exclusion: either would have it contacted."""
    rows, reference = inputs.rows(id_set.reference), id_set.reference
    if not (with_held_out and id_set.audience and inputs.has_groups(reference)):
        return rows
    everyone = inputs.rows(groups_code(reference))
    read = (inputs.snapshots.get(each) for each in (reference, groups_code(reference)))
    if len({snapshot.version.business_date for snapshot in read if snapshot}) > 1:
        raise NoRows(
            gettext("The result of {reference} was made before it had its split. Run it again.").format(
                reference=reference
            )
        )
    return everyone
