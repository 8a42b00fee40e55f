from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from django.utils.translation import gettext

from scheduling.definitions import OPERATIONS_KEYS
from scheduling.forms import JobForm
from scheduling.jobs import Conflict
from scheduling.models import Job
from tags.offline.definitions import OfflineDefinition
from tags.offline.kind import METHODS, OfflineKind
from tags.offline.logic_form import LogicForm
from tags.offline.previews import Preview
from tags.offline.result_form import ResultForm
from workbench.catalog.models import Dataset
from workbench.catalog.restriction import closed_sources
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects.models import Project, User
from workbench.ui.forms import Form

Validation = Literal["nothing", "logic", "all"]
Values = dict[str, Any]


class Editor(ABC):
    method: str
    form: ResultForm

    def __init__(
        self, user: User, project: Project, job: Job | None, values: Values, validate: Validation = "nothing"
    ) -> None:
        self.user, self.project, self.job = user, project, job
        self.problems: list[str] = []
        self.conflict: Conflict | None = None
        self.basics = JobForm(
            values if validate == "all" else None, project, job, values, noun=gettext("Dataset")
        )
        self.build(values, validate != "nothing")

    @classmethod
    def values_of(cls, user: User, project: Project, job: Job | None) -> Values:
        return JobForm.values_of(job, user) | cls.spell(job.latest.definition if job else None, project)

    @classmethod
    @abstractmethod
    def spell(cls, definition: Any, project: Project) -> Values:
        """The Processing Logic of a definition, or of None, as its forms would post it."""

    @classmethod
    def preselect(cls, user: User, project: Project, job: Job | None, values: Values, anew: bool) -> Values:
        """With what follows from a change of the date field, or from a source that is chosen `anew`."""
        return values

    @abstractmethod
    def build(self, values: Values, validate: bool) -> None: ...

    @property
    @abstractmethod
    def rows(self) -> Sequence[Form]: ...

    @property
    @abstractmethod
    def sources(self) -> list[Dataset]: ...

    @abstractmethod
    def stated(self, check: bool) -> Values | None:
        """The keys of the Processing Logic. None if it has errors, which the forms then show."""

    @abstractmethod
    def preview(self) -> Preview | None: ...

    @property
    def label(self) -> str:
        return str(METHODS[self.method].label)

    @property
    def template(self) -> str:
        return f"tags/_offline_{self.method}_logic.html"

    @property
    def source_is_closed(self) -> bool:
        return bool(closed_sources(self.project, self.sources))

    @property
    def has_errors(self) -> bool:
        return bool(self.problems) or any(form.errors for form in (self.basics, self.form, *self.rows))

    def definition(self, check: bool) -> OfflineDefinition | None:
        stated = self.stated(check)
        self.basics.check_code()
        if not self.basics.is_valid() or stated is None:
            return None
        return self.parse(self.basics.header() | stated)

    def parse(self, keys: Values) -> Any:
        return OfflineDefinition.parse({"kind": OfflineKind.name, "method": self.method} | keys)

    def draw_for_table(self, form: LogicForm) -> None:
        inputs = [form.closed_source] if form.closed_source else list(map(str, form.inputs))
        self.basics.draw_for(self.user, OfflineKind.name, inputs, bool(form.initial.get("date_field")))

    @contextmanager
    def catching(self) -> Iterator[None]:
        try:
            yield
        except Conflict as conflict:
            self.conflict = conflict
        except Invalid as error:
            for finding in error.findings:
                self.show(finding)
        except UserError as error:
            self.problems.append(str(error))

    def show(self, finding: Finding) -> None:
        match finding.place:
            case ("source" | "date" | "entity" | "filter" | "business_date", *_):
                self.form.show(finding)
            case (key, *_) if key in ("name", "code", "owner", "description", *OPERATIONS_KEYS):
                self.basics.show(finding)
            case _:
                self.problems.append(finding.message)
