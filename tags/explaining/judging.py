"""Each test of a condition for one entity. A tag that cannot be read hides only its own tests."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext

from tags.entities.definition import Population
from tags.entities.evaluation import parse_id
from tags.entities.events import rows_within
from tags.entities.frames import Frame
from tags.entities.tag_conditions import tags_in_words
from tags.entities.truth import holds
from tags.explaining.explanations import Reason, Truth
from tags.explaining.origins import AsRun
from tags.explaining.stored import Inquiry, said
from workbench.engine.conditions import AllOf, Node, Test, members
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.expressions import Column
from workbench.engine.macros import macros_in, parameters_in
from workbench.engine.plan import Limit, Project
from workbench.engine.values import Value
from workbench.ui.cells import Heading


@dataclass(frozen=True)
class Reading:
    """What the run took a tag to be."""

    values: list[Value]
    fact: str


def settled(truths: Iterable[Truth | None], decisive: Truth) -> Truth:
    """NO decides `all`, and YES decides `any`."""
    found = set(truths)
    otherwise = Truth.NO if decisive is Truth.YES else Truth.YES
    return next((each for each in (decisive, Truth.HIDDEN, Truth.UNKNOWN) if each in found), otherwise)


class Judge:
    def __init__(self, inquiry: Inquiry, inputs: AsRun) -> None:
        self.inquiry, self.inputs = inquiry, inputs
        self._readings: dict[str, Reading] = {}
        self.has_row = False
        """Whether any tag that it has read has the ID. With no population, rules reach no other."""

    def condition(self, node: Node) -> Reason:
        if isinstance(node, Test):
            return self.test(node)
        reasons = [self.condition(child) for child in members(node)[1]]
        if len(reasons) == 1:
            return reasons[0]
        text, decisive = (
            (gettext("All of these"), Truth.NO)
            if isinstance(node, AllOf)
            else (gettext("Any of these"), Truth.YES)
        )
        return Reason(text, settled((each.truth for each in reasons), decisive), reasons=reasons)

    def test(self, test: Test) -> Reason:
        text = tags_in_words(test, self.inquiry.tags)
        if any(macros_in(test.texts)) and not parameters_in(test.texts):
            text += f" ({', '.join(map(self.inputs.macros.expand, test.texts))})"
        try:
            fact = self.reading(test.field).fact
            return Reason(text, self._truth(test), fact, unfolds=self.inputs.full_name(test.field))
        except UserError as error:
            return Reason(text, Truth.HIDDEN, str(error))

    def value(self, tag: str) -> Reason:
        try:
            return Reason(self.reading(tag).fact, unfolds=self.inputs.full_name(tag))
        except UserError as error:
            return Reason(tag, Truth.HIDDEN, str(error))

    def reading(self, tag: str) -> Reading:
        if tag not in self._readings:
            snapshot = self.inputs.result(tag).snapshot
            found, type = self.inquiry.rows_in(snapshot), self.inputs.rows(tag).fields[1].type
            self.has_row |= bool(found)
            values = [value for _, value in found if value is not None]
            choice = next(
                (c for c in self.inquiry.tags if str(c.dataset) == self.inputs.full_name(tag)), None
            )
            name, heading = (choice.name, choice.heading) if choice else (tag, Heading(tag, type))
            if values:
                fact = gettext("{name} is {value}").format(name=name, value=said(values, heading))
            elif (traits := self.inputs.traits(tag)) and traits.counts:
                fact = gettext("{name} is 0, since there is nothing to count").format(name=name)
            else:
                fact = gettext("{name} has no value").format(name=name)
            if (day := snapshot.version.business_date) != self.inputs.run.business_date:
                fact += gettext(", as of {day}").format(day=day)
            self._readings[tag] = Reading(values, fact)
        return self._readings[tag]

    def _truth(self, test: Test) -> Truth:
        only = parse_id(self.inquiry.id, self.inputs.rows(test.field).fields[0].type)
        predicate = (frame := Frame(self.inputs, None, only)).test(test)
        if only is not None:
            plan = Project(frame.build()[0], ((Column.new(predicate.type), predicate),))
            for (truth,) in rows(plan, budget=self.inquiry.budget):
                return Truth.of(truth)
        return Truth.of(holds(predicate, frame.zeros))

    def listed(self, text: str, reference: str, field: str = "id") -> Reason:
        """Whether a table or an audience has the ID."""
        try:
            snapshot = self.inputs.result(reference).snapshot.for_plans()
            only = self.inquiry.only(snapshot.relation, field).select({"id": field})
            return Reason(text, self._found(rows(only.limit(1).plan, budget=self.inquiry.budget), reference))
        except UserError as error:
            return Reason(text, Truth.HIDDEN, str(error))

    def population(self, population: Population) -> Reason:
        text = gettext("In the population, which is every ID in {name}").format(
            name=self.inputs.name(population.dataset)
        )
        try:
            source = self.inquiry.only(self.inputs.rows(population.dataset), population.field)
            id = source.column(population.field)
            seen = rows_within(source, population.date, "all", self.inputs.run.business_date)
            found = rows(Limit(Project(seen, ((id, id),)), 1), budget=self.inquiry.budget)
            return Reason(text, self._found(found, population.dataset))
        except UserError as error:
            return Reason(text, Truth.HIDDEN, str(error))

    def _found(self, found: object, reference: str) -> Truth:
        snapshot = self.inputs.result(reference).snapshot
        if snapshot.limits.rows and not found:
            raise UserError(
                gettext("Your grant is for some rows of {dataset}, and this ID is not among them.").format(
                    dataset=snapshot.dataset
                )
            )
        return Truth.of(bool(found))
