from collections.abc import Iterable, Iterator, Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.connections import grants
from etl.sync.definition import SyncDefinition
from scheduling.context import RunContext
from scheduling.kinds import JobKind, Result, Sources, Use
from scheduling.models import Job
from scheduling.submission.needs import Need
from scheduling.submission.subject import Submission
from workbench.catalog.datasets import Declaration, notes_of
from workbench.engine.errors import Finding
from workbench.engine.lineage import Flow
from workbench.engine.types import Kind
from workbench.projects.access import Action
from workbench.projects.models import Project, User

DATES = (Kind.DATE, Kind.TIMESTAMP, Kind.INTEGER, Kind.TEXT)
CURSORS = (Kind.TIMESTAMP, Kind.DATE, Kind.INTEGER, Kind.DECIMAL)
KEYS = tuple(kind for kind in Kind if kind is not Kind.FLOAT)
MODE_OF = {"date": "by_date", "cursor": "incremental", "key": "incremental", "look_back": "incremental"}


class SyncKind(JobKind[SyncDefinition]):
    name = "sync"
    label = _("Sync")
    icon = "database-import"
    definition = SyncDefinition
    list_view = "syncs"
    page_view = "sync"
    edit_view = "sync_edit"
    has_engine = False

    def inputs(self, definition: SyncDefinition) -> list[Use]:
        return []

    def check(self, definition: SyncDefinition, project: Project, sources: Sources) -> list[Finding]:
        """Checks hold Tagloom's own database, so the outside one is asked only by the editor and by runs."""
        findings = [
            Finding(("take_as", name), gettext("“{name}” is not among the picked columns.").format(name=name))
            for name in definition.take_as
            if name not in definition.columns
        ]
        for key, mode in MODE_OF.items():
            if getattr(definition, key) and definition.mode != mode:
                findings.append(
                    Finding((key,), gettext("This is only for the mode {mode}.").format(mode=mode))
                )
        if definition.mode == "by_date":
            findings += _picked(definition, "date", [definition.date], DATES)
        if definition.mode == "incremental":
            findings += _picked(definition, "cursor", [definition.cursor], CURSORS)
            findings += _picked(definition, "key", definition.key or [""], KEYS)
        return findings

    def needs(self, subject: Submission) -> Iterable[Need]:
        assert isinstance(subject.definition, SyncDefinition)
        return [grants.need(subject, subject.definition.table, Action.READ)]

    def declare(self, definition: SyncDefinition, project: Project, sources: Sources) -> list[Declaration]:
        """Runs bring the columns' comments."""
        stored = project.datasets.filter(code=definition.code).first()
        notes = notes_of(stored) if stored else {}
        return [
            Declaration(definition.code, definition.title, definition.description, definition.fields, notes)
        ]

    def outside_flows(self, job: Job, user: User) -> list[Flow]:
        definition: SyncDefinition = job.shown.definition
        return [Flow(str(definition.table), name, str(job), name) for name in definition.columns]

    def expandable(self, definition: SyncDefinition) -> object:
        return "${bizdate}" if definition.mode == "by_date" else None

    def run(self, definition: SyncDefinition, context: RunContext) -> Sequence[Result]:
        from etl.sync.running import run  # Only work on rows imports the data stack.

        return [run(definition, context)]


def _picked(
    definition: SyncDefinition, key: str, names: list[str], kinds: Sequence[Kind]
) -> Iterator[Finding]:
    types = {field.name: field.type for field in definition.fields}
    for at, name in enumerate(names):
        if not name:
            yield Finding((key,), gettext("Choose a column."))
        elif name not in types:
            yield Finding(
                (key,), gettext("“{name}” is not among the picked columns. Pick it too.").format(name=name)
            )
        elif name in names[:at]:
            yield Finding((key,), gettext("“{name}” is named twice.").format(name=name))
        elif types[name].kind not in kinds:
            yield Finding(
                (key,),
                gettext("“{name}” is {types}. Choose a column of {kinds}.").format(
                    name=name, types=types[name], kinds=", ".join(kinds)
                ),
            )
        elif key != "key" and name in definition.take_as and types[name].kind in (Kind.TEXT, Kind.FLOAT):
            yield Finding(
                (key,),
                gettext("The database compares “{name}”, so take it as its own type.").format(name=name),
            )
