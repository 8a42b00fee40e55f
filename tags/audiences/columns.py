"""Members with their tags beside them."""

from collections.abc import Mapping, Sequence

from tags.entities.frames import Frame
from tags.entities.inputs import Inputs
from workbench.engine.expressions import Column, Compare, Expression
from workbench.engine.plan import Aggregate, Function, Join, Measure, Plan, Project
from workbench.engine.relation import Relation
from workbench.engine.rowwise import as_text, first_match, text
from workbench.engine.types import TEXT

Labels = Mapping[str, Mapping[str, str]]
"""By tag, the names to write in place of its codes."""


def with_tags(
    members: Relation, tags: Sequence[str], inputs: Inputs, labels: Labels | None = None
) -> Relation:
    """`members` has the ID first. Counts are 0 as in a rule, and several values are joined by commas."""
    id, labels = members.plan.columns[0], labels or {}
    frame = Frame(inputs, members.select({"id": members.names[0]}).plan)
    values = {tag: _named(frame.value(tag), labels.get(tag)) for tag in tags if not inputs.has_several(tag)}
    plan = members.plan
    if values and len(members.names) == 1:
        plan, id = frame.build()
    elif values:
        tagged, key = frame.build()
        plan = Join(plan, tagged, "left", ((id, key),))
    for tag in tags:
        if tag not in values:
            joined = _joined(inputs.rows(tag).plan, labels.get(tag))
            plan, values[tag] = Join(plan, joined, "left", ((id, joined.columns[0]),)), joined.columns[1]
    terms = [id, *members.plan.columns[1:], *(values[tag] for tag in tags)]
    names = [f"{inputs.project.code}.{tag}" if tag in members.names else tag for tag in tags]
    return Relation(Project(plan, tuple((Column.new(t.type), t) for t in terms)), (*members.names, *names))


def _joined(rows: Plan, labels: Mapping[str, str] | None) -> Plan:
    (id, value), key, spelled = rows.columns, Column.new(rows.columns[0].type), Column.new(TEXT)
    texts = Project(rows, ((key, id), (spelled, as_text(_named(value, labels)))))
    return Aggregate(texts, (key,), (Measure.of(Function.CONCAT, spelled),))


def _named(value: Column, labels: Mapping[str, str] | None) -> Expression:
    if not labels:
        return value
    code = as_text(value)
    return first_match([(Compare("eq", code, each), text(name)) for each, name in labels.items()], code)
