"""One run of a folder load: the new files make one version."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from etl.folders.approval import find_folder
from etl.folders.arrivals import Arrival, arrivals, copy_steady
from etl.folders.definition import FolderLoadDefinition
from scheduling.context import RunContext
from scheduling.kinds import Rewrite
from workbench.catalog import intakes, reading
from workbench.catalog.intakes import Taken
from workbench.catalog.landing import Landing, content_of
from workbench.catalog.loading import site_limits
from workbench.catalog.orders import LoadOrder
from workbench.catalog.uploads import remembered
from workbench.engine.disk import disk_errors, scratch_folder
from workbench.engine.errors import Stopped, UserError
from workbench.engine.reading.files import digest_of, read_file
from workbench.engine.reading.report import counted, listed
from workbench.projects import inbox
from workbench.projects import services as projects


class FolderRun:
    def __init__(self, definition: FolderLoadDefinition, context: RunContext) -> None:
        self.definition, self.context, self.project = definition, context, context.run.job.project
        self.folder = find_folder(self.project, definition.folder, "read")
        self.table = context.target(definition.table)
        self.base = reading.read(context.user, self.table).version
        self.content = content_of(self.base)
        own = LoadOrder(mode=definition.mode, match=definition.by, options=definition.options)
        self.order = remembered(own, self.table)
        self.known = [file for intake in intakes.history(self.base) for file in intakes.files_of(intake)]
        self.digests = {file.digest: file.name for file in self.known}
        self.taken: list[Taken] = []
        self.loaded: list[str] = []
        self.left_out: list[str] = []
        self.report: list[str] = []
        self.rows = 0
        self.tally = (0, 0, 0)

    def results(self) -> list[Rewrite]:
        definition, seen = self.definition, {(file.name, file.size, file.modified) for file in self.known}
        with scratch_folder(self.context.stage.budget) as scratch:
            for arrival in arrivals(self.folder, definition.subfolder, definition.pattern):
                if (name := _shown(arrival), arrival.size, arrival.modified) in seen:
                    continue
                try:
                    self._take(arrival, name, scratch / "file")
                except Stopped:
                    raise
                except UserError as error:
                    self._refuse(name, error)
        if self.left_out and self.context.run.pk:
            run = self.context.run
            inbox.tell(
                [run.job.owner], f"{run.job} left out {listed(self.left_out)}.", run.get_absolute_url()
            )
        if not self.loaded:
            self.context.log(f"There is no new file to load in {self.folder}.")
            return []
        # The job's own options are not remembered, so that taking one out of the job takes effect.
        intake = intakes.new_intake(
            remembered(LoadOrder(mode=definition.mode, match=definition.by), self.table), self.taken
        )
        what = self.loaded[0] if len(self.loaded) == 1 else counted(len(self.loaded), "file")
        brought, tally = (None, None) if definition.mode == "replace" else (self.rows, self.tally)
        content = replace(self.content, report=self.report, intake=intake, tally=tally)
        return [
            Rewrite(self.table, self.base, content, f"Run {self.context.run.pk} loaded {what}", [], brought)
        ]

    def _refuse(self, name: str, error: UserError) -> None:
        if self.definition.bad_files == "stop":
            raise UserError(f"{name}: {error} Mend the file, or move it out of the folder.") from None
        self.left_out.append(name)
        self.report.append(note := f"{name} was left out, and is tried again at the next run. {error}")
        self.context.log(note)

    def _brings_back(self, arrival: Arrival, digest: str) -> bool:
        """Rows that replace others may return to what they were, as when a stock goes from 5 to 4 to 5."""
        fetched = [file for file in (*self.known, *self.taken) if file.modified]
        if self.order.mode == "append" or digest not in (file.digest for file in fetched):
            return False
        last = max(fetched, key=lambda file: file.modified)
        return arrival.modified > last.modified and digest != last.digest

    def _take(self, arrival: Arrival, name: str, copy: Path) -> None:
        self.context.stage.budget.check()
        site_limits().check_file(arrival.size)
        with disk_errors("It could not be read"):
            is_quiet = arrival.size and arrival.is_quiet(self.definition.quiet_seconds)
            if not (is_quiet and copy_steady(self.folder, arrival, copy)):
                self.context.log(f"{name} may still be being written, and is left for the next run.")
                return
            digest = digest_of(copy)
        again = self._brings_back(arrival, digest)
        if digest in self.digests and not again:
            self.context.log(f"{name} is skipped: it was already loaded, as {self.digests[digest]}.")
        else:
            self._check_not_grown(name, copy)
            self._land(name, copy, again)
        self.taken.append(Taken(name, digest, arrival.size, arrival.modified))
        self.digests.setdefault(digest, name)

    def _check_not_grown(self, name: str, copy: Path) -> None:
        before = next((file for file in self.known if file.name == name and file.size), None)
        if before and self.order.mode == "append":
            with copy.open("rb") as file:
                start = hashlib.sha256()
                while chunk := file.read(min(2**20, before.size - file.tell())):
                    start.update(chunk)
            if start.hexdigest() == before.digest:
                raise UserError(
                    "It has grown since it was loaded, so appending it would repeat its first rows."
                )

    def _land(self, name: str, copy: Path, again: bool) -> None:
        stage, zone, replaces = self.context.stage, self.project.timezone, self.order.mode == "replace"
        landing = Landing(stage, self.order, str(self.table), self.table.primary_key)
        with read_file(
            copy, name, self.order.options, zone, site_limits(), stage.budget, None, self.content.fields
        ) as read:
            known = [self.digests.get(each.digest) for each in read.prints]
            if all(known) and not again:
                self.context.log(f"{name} is skipped: what it holds was already loaded.")
                return
            if any(known) and self.order.mode == "append":
                raise UserError(f"It holds {next(filter(None, known))}, which was already loaded.")
            # Even when its rows are replaced, the table keeps its fields, which jobs rely on.
            landed = landing.add(read, replace(self.content, files=[]) if replaces else self.content)
        self.content, counts, (deleted, replaced, added) = landed.content, landed.counts, self.tally
        self.tally = (deleted + counts.deleted, replaced + counts.replaced, added + counts.added)
        if read.converted_times:
            projects.fix_timezone(self.project, zone)
        self.taken += (Taken(*each) for each in read.prints)
        self.digests |= {each.digest: each.name for each in read.prints}
        self.loaded.append(name)
        self.rows += read.rows
        self.report += (f"{name}: {note}" for note in self.content.report)
        self.context.log(" ".join([f"Read {name}: {counted(read.rows, 'row')}.", *self.content.report]))


def _shown(arrival: Arrival) -> str:
    """A name on disk need not be valid text."""
    return os.fsencode(arrival.name).decode(errors="backslashreplace")
