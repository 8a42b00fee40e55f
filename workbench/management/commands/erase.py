import sys
from argparse import ArgumentParser
from typing import Any

from workbench.catalog.erasing.models import Erasure
from workbench.engine.errors import UserError
from workbench.keeping.erasure import orders, reach, traces, work
from workbench.management.base import UserCommand, full_name
from workbench.projects import access
from workbench.projects.models import User


class Command(UserCommand):
    help = "Deletes one entity's rows from every version of every dataset that has its ID, for good."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("type", type=full_name, help="project.entity_type, such as retail.customer")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument(
            "id", nargs="?", help="- reads it from standard input, and spares the shell's history"
        )
        what.add_argument("--check", action="store_true", help="only say which fields would be searched")
        what.add_argument(
            "--again", action="store_true", help="erase all earlier ones from newly marked fields"
        )
        parser.add_argument("--reference", default="", help="kept with the report, such as a ticket's number")

    def act(self, user: User, /, **options: Any) -> None:
        code, entity_type = options["type"]
        if (project := access.projects_of(user).filter(code=code).first()) is None:
            raise UserError(f"There is no project “{code}”.")
        if options["check"]:
            orders.require_type(user, project, entity_type)
            found = reach.Reach(project, entity_type)
            for dataset, names in found.fields():
                self.stdout.write(
                    f"Searched: {dataset}{' (in the bin)' * bool(dataset.bin_id)}: {', '.join(names)}"
                )
            self._gaps(found.gaps())
            return
        id = sys.stdin.readline() if options["id"] == "-" else options["id"]
        erasure = orders.request(user, project, entity_type, id, options["reference"][:128])
        work.carry_out(erasure.pk)
        erasure.refresh_from_db()
        self._report(erasure)

    def _report(self, erasure: Erasure) -> None:
        for each in erasure.changed.values():
            place = f"{each['name']}{' (in the bin)' * each['binned']}"
            self.stdout.write(f"Changed: {place}: rows {each['rows']:,}, versions {each['versions']:,}")
        for name, count in erasure.traces.items():
            self.stdout.write(f"Removed: {traces.LABELS[name]}: {count:,}")
        if erasure.state != Erasure.State.DONE:
            raise UserError(f"{erasure} is not complete. {erasure.error or 'A worker goes on with it.'}")
        self._gaps([reach.Gap(*each) for each in erasure.unreached])
        if not (erasure.changed or erasure.is_repeat):
            self.say("No dataset had such a row in a marked field. Check how the ID is spelled.")
        if erasure.leftovers:
            self.say("The replaced files leave the disk once the runs and backups under way have ended.")
        self.say(f"{erasure} is done. Later loads, syncs and runs leave its rows out.")

    def _gaps(self, gaps: list[reach.Gap]) -> None:
        for gap in gaps:
            self.stdout.write(f"Not reached: {', '.join(filter(None, [gap.name, gap.field]))}: {gap.words}")
        self.stdout.write(f"Not reached: {reach.ALWAYS}")
