from collections.abc import Iterable, Iterator, Mapping, Sequence

from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from etl.connections import grants
from etl.delivery.definition import DeliveryDefinition
from etl.folders.approval import find_folder
from scheduling.context import RunContext
from scheduling.kinds import JobKind, Result, Sources, Use
from scheduling.models import Job
from scheduling.submission.needs import Need
from scheduling.submission.subject import Submission
from workbench.catalog import reading
from workbench.catalog.datasets import Declaration
from workbench.engine.errors import Finding, UserError
from workbench.engine.lineage import Flow
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role, User


class DeliveryKind(JobKind[DeliveryDefinition]):
    name = "delivery"
    label = _("Delivery")
    icon = "database-export"
    definition = DeliveryDefinition
    list_view = "delivery_jobs"
    page_view = "delivery"
    edit_view = "delivery_edit"
    has_engine = False
    acts_outside = True

    def inputs(self, definition: DeliveryDefinition) -> list[Use]:
        return [Use(definition.source, ("source",))]

    def outputs(self, definition: DeliveryDefinition) -> list[Use]:
        return []

    def declare(
        self, definition: DeliveryDefinition, project: Project, sources: Sources
    ) -> list[Declaration]:
        return []

    def overwrites(self, job: Job) -> bool:
        return "table" in job.shown.data

    def check(self, definition: DeliveryDefinition, project: Project, sources: Sources) -> list[Finding]:
        known = [field.name for field in sources[definition.source].fields]
        findings = list(
            _among(
                "fields",
                definition.fields,
                known,
                gettext("a field of {source}").format(source=definition.source),
            )
        )
        if definition.table and definition.file:
            findings.append(
                Finding(("file",), gettext("A delivery writes a table or a file. Make another for this."))
            )
        if not (definition.table or definition.file or definition.email):
            findings.append(
                Finding(("email",), gettext("Name a table, a folder, or the people who get a link."))
            )
        if table := definition.table:
            sent = definition.fields or known
            findings += (
                each.under("table") for each in _among("key", table.key, sent, gettext("a delivered field"))
            )
            if table.mode == "upsert" and not table.key:
                findings.append(
                    Finding(("table", "key"), gettext("Choose the fields by which a row is found."))
                )
        people = access.people().filter(username__in=definition.email).values_list("username", flat=True)
        return [*findings, *_among("email", definition.email, list(people), gettext("a user"))]

    def needs(self, subject: Submission) -> Iterable[Need]:
        job, definition = subject.job, subject.definition
        assert isinstance(definition, DeliveryDefinition)
        if definition.table:
            yield grants.need(subject, definition.table, Action.WRITE)
        if definition.file:
            need = Need(
                definition.file.folder, gettext("Folder"), pgettext("permission", "Write"), job, Action.WRITE
            )
            try:
                find_folder(job.project.home, definition.file.folder, "write")
                access.require_role(subject.user, job.project, Role.DEVELOPER)
            except UserError as error:
                need.findings.append(Finding(("file", "folder"), str(error)))
            yield need

    def fields_read(
        self, definition: DeliveryDefinition, project: Project, sources: Sources
    ) -> Mapping[str, set[str]]:
        return {definition.source: set(definition.fields)} if definition.fields else {}

    def outside_flows(self, job: Job, user: User) -> list[Flow]:
        definition: DeliveryDefinition = job.shown.definition
        try:
            source = reading.find_dataset(user, job.project, definition.source)
        except access.NotFound:
            return []
        target = definition.table or (definition.file and f"folder:{definition.file.folder}")
        names = definition.fields or [field.name for field in source.fields]
        return [Flow(str(source), name, str(target), name) for name in names if target]

    def run(self, definition: DeliveryDefinition, context: RunContext) -> Sequence[Result]:
        from etl.delivery.running import run  # Only work on rows imports the data stack.

        run(definition, context)
        return []


def _among(key: str, names: Sequence[str], known: Sequence[str], noun: str) -> Iterator[Finding]:
    for at, name in enumerate(names):
        if name not in known:
            yield Finding((key,), gettext("“{name}” is not {noun}.").format(name=name, noun=noun))
        elif name in names[:at]:
            yield Finding((key,), gettext("“{name}” is named twice.").format(name=name))
