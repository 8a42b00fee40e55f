"""What the rules say of a write's rows, and what follows from that at its commit."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from workbench.catalog.checks import history
from workbench.catalog.checks.evaluating import Subject, evaluate
from workbench.catalog.checks.models import Examination, Outcome, Result, Rule
from workbench.catalog.models import Dataset, Version
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile
from workbench.engine.types import Field
from workbench.projects import access, inbox
from workbench.projects.access import Action
from workbench.projects.models import User


@dataclass(frozen=True)
class Occasion:
    """What a writer knows of its write, beyond the rows."""

    business_date: date | None = None
    """None for a load, which goes by today."""
    run: int | None = None
    sources: Sequence[int] = ()
    """The ids of all the datasets that it read."""
    brought: int | None = None
    """The number of its own rows, if it keeps stored ones and has no `Write` to say so."""


class Blocked(UserError):
    """It undoes the transaction, so the examination is recorded by whoever stands outside that."""

    def __init__(self, examination: Examination, results: Sequence[Result]) -> None:
        super().__init__(examination.refusal)
        self.examination, self.results = examination, results

    def record(self) -> None:
        history.record(self.examination, self.results)


@dataclass(frozen=True)
class Verdict:
    subject: Subject
    occasion: Occasion
    rules: Sequence[Rule]
    results: Sequence[Result]

    @classmethod
    def on(cls, subject: Subject, occasion: Occasion, budget: Budget) -> "Verdict":
        rules = _rules(subject.dataset)
        return cls(subject, occasion, rules, evaluate(rules, subject, budget))

    def covers(self, dataset: Dataset, fields: Sequence[Field], files: Sequence[DataFile]) -> bool:
        """Whether it is of these very rows, and of the rules that there are now."""

        def state(rules: Sequence[Rule]) -> list[object]:
            return [(rule.pk, rule.data, rule.types) for rule in rules]

        subject = self.subject
        same_rows = (subject.dataset, subject.fields, subject.files) == (dataset, fields, files)
        return same_rows and state(self.rules) == state(_rules(dataset))

    @property
    def is_clean(self) -> bool:
        return all(result.holds for result in self.results)

    def warnings(self, user: User) -> list[str]:
        return [f"Warning from the check {each}" for each in self._said_to(user, Outcome.WARNED)]

    def _said_to(self, user: User, outcome: Outcome) -> list[str]:
        """Someone who may only write gets no counts. Who may read a run's log is settled when it is read."""
        found = [each for each in self.results if each.outcome == outcome]
        if found and not (self.occasion.run or access.can(user, Action.READ, self.subject.dataset)):
            return [f"“{each.words}”." for each in found]
        return list(map(str, found))

    def enforce(self, user: User, cause: str) -> None:
        if not (blocking := self._said_to(user, Outcome.BLOCKED)):
            return
        examination = self._examination(user, cause)
        examination.sources = sorted(set(self.occasion.sources))
        examination.refusal = "\n".join(
            f"The write to {self.subject.dataset} was blocked by the check {each}" for each in blocking
        )
        raise Blocked(examination, self.results)

    def record(self, version: Version) -> None:
        if not self.results:
            return
        dataset, examination = version.dataset, self._examination(version.author, version.cause)
        examination.version = version
        history.record(examination, self.results)
        for rule, result in zip(self.rules, self.results, strict=True):
            stored = dataset.rules.filter(pk=rule.pk)
            if result.outcome == Outcome.PASSED:
                stored.filter(told=True).update(told=False)
            elif not result.holds and stored.filter(told=False).update(told=True):
                text = f"{dataset} was written, but fails the check “{result.words}”."
                inbox.tell([dataset.owner], text, result.get_absolute_url())

    def _examination(self, user: User, cause: str) -> Examination:
        examination = Examination(
            dataset=self.subject.dataset,
            is_write=True,
            cause=cause,
            business_date=self.occasion.business_date,
            run=self.occasion.run,
            author=user,
        )
        examination.fields = self.subject.fields
        return examination


def _rules(dataset: Dataset) -> list[Rule]:
    return list(Rule.objects.filter(dataset=dataset))
