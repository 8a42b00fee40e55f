"""What the Table Mapping and SQL pages share."""

from abc import abstractmethod
from collections.abc import Iterable

from scheduling.configuring.typed import UNNAMED
from scheduling.kinds import Sources
from scheduling.models import Job
from tags.offline import previews
from tags.offline.editors.base import Editor, Values
from tags.offline.field_form import FieldForm, Said
from tags.offline.kind import METHODS, OfflineKind
from tags.offline.methods.keyed import Keyed, KeyedMethod
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.engine.types import Type


class KeyedEditor(Editor):
    found: Sources
    listed: list[FieldForm]
    """The rows behind the definition's `fields`."""

    def build_rows(self, fields: Iterable[tuple[Said, Type | None]], validate: bool) -> None:
        tables = list(self.project.lookup_tables.all())
        self._rows = [FieldForm(at, said, type, tables, validate) for at, (said, type) in enumerate(fields)]

    @property
    def rows(self) -> list[FieldForm]:
        return self._rows

    @property
    def sources(self) -> list[Dataset]:
        return list(self.found.values())

    @abstractmethod
    def keys(self) -> Values | None:
        """What the forms state, which are clean by now. It sets `listed`."""

    def stated(self, check: bool) -> Values | None:
        for form in (self.form, *self.rows):
            form.full_clean()
        if (keys := self.keys()) is None:
            return None
        with self.catching():
            logic = self._unnamed(keys)
            for finding in self.findings(logic) if check else []:
                self.show(finding)
        return None if self.problems or any(form.errors for form in (self.form, *self.rows)) else keys

    def findings(self, logic: Keyed) -> list[Finding]:
        return METHODS[self.method].check(logic, self.project, self.found)

    def _unnamed(self, keys: Values) -> Keyed:
        job = Job(project=self.project, code=UNNAMED, kind_name=OfflineKind.name)
        return job.pin(self.parse({"code": UNNAMED} | keys), self.user)

    def preview(self) -> previews.Preview | None:
        if (keys := self.stated(check=True)) is None:
            return None
        method = METHODS[self.method]
        assert isinstance(method, KeyedMethod)
        day = self.form.cleaned_data["business_date"] or self.project.yesterday()
        return previews.preview_keyed(self.user, self.project, method, self._unnamed(keys), self.found, day)

    def show(self, finding: Finding) -> None:
        match finding.place:
            case ("fields", int(at), *rest):
                self.listed[at].show(Finding(tuple(rest), finding.message))
            case _:
                super().show(finding)
