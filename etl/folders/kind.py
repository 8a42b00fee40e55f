from collections.abc import Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.folders.approval import find_folder, path_in
from etl.folders.definition import FolderLoadDefinition
from scheduling.admitting import admit_to_targets
from scheduling.context import RunContext
from scheduling.kinds import JobKind, Result, Sources, Use
from scheduling.submission.subject import Submission
from workbench.catalog.datasets import Declaration
from workbench.engine.errors import Finding, UserError
from workbench.projects import access
from workbench.projects.models import Project, Role


class FolderLoadKind(JobKind[FolderLoadDefinition]):
    name = "folder_load"
    label = _("Folder load")
    icon = "folder-down"
    definition = FolderLoadDefinition
    list_view = "folder_loads"
    page_view = "folder_load"
    edit_view = "folder_load_edit"
    has_engine = False

    def inputs(self, definition: FolderLoadDefinition) -> list[Use]:
        """It reads the stored rows, and keeps their structure."""
        return self.targets(definition)

    def awaited(self, definition: FolderLoadDefinition) -> list[Use]:
        return []

    def outputs(self, definition: FolderLoadDefinition) -> list[Use]:
        return []

    def targets(self, definition: FolderLoadDefinition) -> list[Use]:
        return [Use(definition.table, ("table",))]

    def makes(self, definition: FolderLoadDefinition) -> list[Use]:
        return []

    def check(self, definition: FolderLoadDefinition, project: Project, sources: Sources) -> list[Finding]:
        findings, table, place = [], sources[definition.table], "folder"
        try:
            folder, place = find_folder(project, definition.folder, "read"), "subfolder"
            path_in(folder, definition.subfolder)
        except UserError as error:
            findings.append(Finding((place,), str(error)))
        if table.derived:
            findings.append(
                Finding(
                    ("table",),
                    gettext("{table} is made by a job. Choose a loaded table.").format(table=table),
                )
            )
        names = {field.name.casefold() for field in table.fields}
        unknown = (name for name in definition.by if name.casefold() not in names)
        findings += (
            Finding(("by",), gettext("{table} has no field “{name}”.").format(table=table, name=name))
            for name in unknown
        )
        defaults = {"upsert": table.primary_key, "partitions": table.partition_by}
        if definition.mode in defaults and not (definition.by or defaults[definition.mode]):
            findings.append(Finding(("by",), gettext("Choose the fields that say which stored rows go.")))
        if definition.by and definition.mode not in defaults:
            findings.append(Finding(("by",), gettext("This goes only with the modes upsert and partitions.")))
        return findings

    def check_rights(self, subject: Submission) -> list[Finding]:
        """A folder is approved for a project's developers, and not for whoever was let edit one job."""
        try:
            access.require_role(subject.user, subject.job.project, Role.DEVELOPER)
        except UserError as error:
            return [Finding(("folder",), str(error))]
        return []

    def declare(
        self, definition: FolderLoadDefinition, project: Project, sources: Sources
    ) -> list[Declaration]:
        return []

    def install(self, subject: Submission) -> list[str]:
        return admit_to_targets(subject)

    def run(self, definition: FolderLoadDefinition, context: RunContext) -> Sequence[Result]:
        from etl.folders.running import FolderRun  # Only work on rows imports the data stack.

        return FolderRun(definition, context).results()
