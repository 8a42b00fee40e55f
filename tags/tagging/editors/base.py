"""What the form of every method has."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import jobs
from scheduling.configuring.typed import UNNAMED
from scheduling.definitions import OPERATIONS_KEYS
from scheduling.models import Job
from tags.entities import populations
from tags.entities.definition import Population
from tags.models import Traits
from tags.tagging import previews, references
from tags.tagging.definition import TagDefinition
from tags.tagging.kind import TagKind
from workbench.engine.budget import Budget
from workbench.engine.definitions import natural
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.values import value_text
from workbench.projects.models import Project, User
from workbench.ui.conditions import ConditionField
from workbench.ui.forms import Form, OpenChoiceField
from workbench.ui.words import Words

Values = dict[str, Any]


class MethodForm(Form):
    method: str
    title: Words
    about: Words
    icon: str
    initial: Values

    category = OpenChoiceField(label=_("Category"), required=False, help_text=_("Type to add one."))
    lookup = forms.ChoiceField(label=_("Lookup Table"), required=False, help_text=_("It names the values."))

    def __init__(
        self, user: User, project: Project, job: Job | None, values: Values, validate: bool = False
    ) -> None:
        super().__init__(values if validate else None, initial=values)
        self.user, self.project, self.job = user, project, job
        self.saved = job.latest.definition if job else None
        self.parts: Sequence[Form] = []
        self.problems: list[str] = []
        self.lacks_population = False
        self.parsed: Any = None
        self.basics: Form | None = None
        """The form of its name and schedule, which takes the findings about those."""
        known = Traits.objects.filter(job__project=project).exclude(category="").order_by("category")
        categories = known.values_list("category", "category").distinct()
        self.offer("category", [("", gettext("None")), *categories])
        self.offer("lookup", [("", gettext("None")), *project.lookup_tables.values_list("code", "name")])
        self.build(values)

    @classmethod
    def values_of(cls, user: User, project: Project, job: Job | None) -> Values:
        if job is None:
            return cls.begin(user, project)
        saved = job.latest.definition
        return {"category": saved.category, "lookup": saved.lookup or ""} | cls.spell(saved, project)

    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        return {}

    @classmethod
    def spell(cls, definition: Any, project: Project) -> Values:
        """A definition as its form would post it."""
        raise NotImplementedError

    def build(self, values: Values) -> None:
        """Fills its pickers, and makes its `parts`."""

    def after(self, action: str) -> Values:
        """The values once a button of the method's own is pressed, or a choice that others follow is made."""
        return self.initial

    def stated(self) -> Values:
        """The method's keys, from a form that is valid."""
        raise NotImplementedError

    @property
    def inputs(self) -> list[str]:
        """What it reads, as far as it is filled in."""
        return []

    @property
    def template(self) -> str:
        return f"tagging/_{self.method}.html"

    @property
    def has_errors(self) -> bool:
        return bool(self.problems or self.lacks_population) or any(
            form.errors for form in (self, *self.parts)
        )

    @property
    def complaints(self) -> list[str]:
        """Every error in one list, for the preview, which does not draw the form again."""
        said = list(self.problems)
        for form in (self, *self.parts):
            where = f"{form.heading}: " if isinstance(form, Row) else ""
            for name, errors in form.errors.items():
                field = form.fields.get(name)
                if isinstance(field, ConditionField) and field.widget.findings:
                    said += [where + finding.message for finding in field.widget.findings]
                else:
                    label = f"{form[name].label}: " if field and not where else where
                    said += [f"{label}{error}" for error in errors]
        return list(dict.fromkeys(said))

    @property
    def marks(self) -> dict[str, list[dict[str, Any]]]:
        """By control, the findings that its script shows in place."""
        return {
            form[name].html_name: [vars(finding) for finding in field.widget.findings]
            for form in (self, *self.parts)
            for name, field in form.fields.items()
            if isinstance(field, ConditionField)
        }

    @property
    def population_offer(self) -> tuple[str, Population | None]:
        """Its entity type, and the population to propose for that."""
        offered = populations.offer(self.project, references.named_tags(self.parsed))
        return references.entity_type_of(self.parsed, self.project), offered

    def constant(self, text: str, saved: Sequence[Any] = ()) -> Any:
        """A value that was not touched keeps its type, so that the text "1" does not become a number."""
        kept = {value_text(value): value for value in saved if value is not None}
        return kept.get(text, {"true": True, "false": False}.get(text, natural(text)))

    def definition(self, header: Values | None = None) -> Any:
        """None if the form has errors."""
        if not self.has_errors:
            with self.catching():
                self.parsed = self.parse(header or {"code": self.job.code if self.job else UNNAMED})
        return None if self.has_errors else self.parsed

    def parse(self, header: Values) -> Any:
        own = {"category": self.cleaned_data["category"], "lookup": self.cleaned_data["lookup"] or None}
        status = {"status": self.saved.status} if self.saved and "name" in header else {}
        kind = {"kind": TagKind.name, "method": self.method}
        return TagDefinition.parse(kind | header | own | status | self.stated())

    def preview(self, day: date | None, budget: Budget) -> previews.Preview:
        self.check_names()
        return previews.preview(self.user, self.project, self.parsed, day, budget)

    def check_names(self) -> None:
        """Before a preview or publishing, where the method has better words than the general check."""

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except jobs.Conflict:
            raise
        except Invalid as error:
            for finding in error.findings:
                if isinstance(finding, populations.PopulationRequired):
                    self.lacks_population = True
                else:
                    self.show(finding)
        except UserError as error:
            self.problems.append(str(error))

    def show(self, finding: Finding) -> None:
        if finding.place and finding.place[0] in self.fields:
            super().show(finding)
        elif self.basics and finding.place and finding.place[0] in (*self.basics.fields, *OPERATIONS_KEYS):
            self.basics.show(finding)
        else:
            self.problems.append(finding.message)


class Row(Form):
    """A layer or a band. Rows are in the order in which their values were posted."""

    noun: Words

    def __init__(self, key: str, at: int, values: Values, validate: bool) -> None:
        own = {name: values.get(f"{key}-{name}", "") for name in self.base_fields}
        super().__init__(values if validate else None, initial=own, prefix=key)
        self.heading = f"{self.noun} {at + 1}"


def row_keys(values: Values) -> list[str]:
    return [found[1] for name in values if (found := re.fullmatch(r"(r[0-9]{1,6})-value", name))]


def rearranged(values: Values, action: str) -> Values:
    """After `add`, or `remove:`, `up:` or `down:` and a row's key."""
    keys, (verb, _, key) = row_keys(values), action.partition(":")
    if verb == "add":
        keys.append(f"r{max((int(each[1:]) for each in keys), default=-1) + 1}")
    elif key in keys:
        keys.pop(at := keys.index(key))
        if verb != "remove":
            keys.insert(max(at - 1, 0) if verb == "up" else at + 1, key)
    rest = {name: value for name, value in values.items() if not re.fullmatch(r"r[0-9]+-value", name)}
    return rest | {f"{key}-value": values.get(f"{key}-value", "") for key in keys}
